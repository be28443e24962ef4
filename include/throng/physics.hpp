// Rigid bodies, joints, characters and queries by shape. All of their state is in the world, and rewinds with it.
#pragma once

#include <throng/physics/authoring.hpp>
#include <throng/physics/body.hpp>
#include <throng/physics/character.hpp>
#include <throng/physics/collider_index.hpp>
#include <throng/physics/events.hpp>
#include <throng/physics/inspect.hpp>
#include <throng/physics/joint.hpp>
#include <throng/physics/shape.hpp>
#include <throng/physics/step.hpp>
#include <throng/scene.hpp>
