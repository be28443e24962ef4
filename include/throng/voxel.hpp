// Worlds of blocks: storage, queries, files, meshing and activation.
#pragma once

#include <throng/jobs.hpp>
#include <throng/voxel/activation.hpp>
#include <throng/voxel/background.hpp>
#include <throng/voxel/block.hpp>
#include <throng/voxel/block_table.hpp>
#include <throng/voxel/cells.hpp>
#include <throng/voxel/chunk_file.hpp>
#include <throng/voxel/files.hpp>
#include <throng/voxel/gltf.hpp>
#include <throng/voxel/height_map.hpp>
#include <throng/voxel/island.hpp>
#include <throng/voxel/mesh.hpp>
#include <throng/voxel/progress.hpp>
#include <throng/voxel/triangles.hpp>
#include <throng/voxel/world.hpp>
