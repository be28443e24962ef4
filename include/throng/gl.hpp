// Draws frames with OpenGL 3.3: in a window, in a context of yours, or with no display.
#pragma once

#include <throng/gl/renderer.hpp>
#include <throng/gl/screen.hpp>
#include <throng/render.hpp>
