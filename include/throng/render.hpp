// What a camera sees of a world, as batches for any graphics API.
#pragma once

#include <throng/render/camera.hpp>
#include <throng/render/frame.hpp>
#include <throng/render/image.hpp>
#include <throng/render/stage.hpp>
#include <throng/scene.hpp>
