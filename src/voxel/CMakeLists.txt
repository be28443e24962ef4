throng_module(voxel
  activation.cpp
  atlas_image.cpp
  background.cpp
  block_map_reader.cpp
  block_map_writer.cpp
  block_table.cpp
  block_table_json.cpp
  chunk.cpp
  chunk_mesher.cpp
  directory.cpp
  exposed_faces.cpp
  files.cpp
  fill.cpp
  gltf.cpp
  gltf_primitives.cpp
  height_map.cpp
  island.cpp
  mesh.cpp
  progress.cpp
  ray_cast.cpp
  shapes.cpp
  stale_chunks.cpp
  triangles.cpp
  tvox_reader.cpp
  tvox_writer.cpp
  vox_document.cpp
  vox_reader.cpp
  world.cpp
  world_builder.cpp)
# Most of its compile time goes to headers that all its files share. The two hottest are left to themselves, where
# g++ inlines them fully.
set_target_properties(throng_voxel PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(block_map_reader.cpp chunk_mesher.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(throng_voxel PRIVATE hwy::hwy simdjson::simdjson $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  PkgConfig::throng_zstd PkgConfig::throng_stb PkgConfig::throng_tinygltf)
target_include_directories(throng_voxel SYSTEM PRIVATE ${throng_xxhash_INCLUDE_DIRS})
