throng_module(core
  core/arena.cpp
  core/colour.cpp
  core/geometry.cpp
  core/input_file.cpp
  core/memory.cpp
  core/misuse.cpp
  core/nearest_name.cpp
  core/noise.cpp
  core/random.cpp
  core/replacing_file.cpp
  core/rotation.cpp
  core/simd.cpp
  core/spin_lock.cpp
  core/trig.cpp
  core/version.cpp)
target_link_libraries(throng_core PUBLIC glm::glm tl::expected PRIVATE hwy::hwy Threads::Threads)
set_property(SOURCE core/version.cpp PROPERTY COMPILE_DEFINITIONS THRONG_VERSION="${PROJECT_VERSION}")
if(THRONG_EXPORT_FP_CONTRACT_OFF)
  # A fused multiply-add rounds once where other CPUs round twice, which would change a simulation's bits.
  target_compile_options(throng_core INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
endif()

throng_module(jobs
  jobs/access_check.cpp
  jobs/access_guard.cpp
  jobs/borrowed_threads.cpp
  jobs/container_errors.cpp
  jobs/hash.cpp
  jobs/job_graph.cpp
  jobs/number_sort.cpp
  jobs/platform.cpp
  jobs/radix_sort.cpp
  jobs/scheduler.cpp
  jobs/scheduler_core.cpp
  jobs/scratch.cpp
  jobs/task.cpp
  jobs/worker_pool.cpp)
# One translation unit, because a job passes through five of these files in about a hundred nanoseconds.
set_target_properties(throng_jobs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(jobs/hash.cpp jobs/number_sort.cpp jobs/radix_sort.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(throng_jobs PUBLIC throng::core PRIVATE hwy::hwy_contrib Threads::Threads)
target_include_directories(throng_jobs SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})

throng_module(ecs
  ecs/any_query.cpp
  ecs/archetype.cpp
  ecs/archetype_graph.cpp
  ecs/chunk_pool.cpp
  ecs/column.cpp
  ecs/column_image.cpp
  ecs/command_buffer.cpp
  ecs/commands.cpp
  ecs/diff.cpp
  ecs/dynamic_query.cpp
  ecs/events.cpp
  ecs/graphviz.cpp
  ecs/inspect.cpp
  ecs/loose_values.cpp
  ecs/observed_type.cpp
  ecs/playback.cpp
  ecs/query_batches.cpp
  ecs/query_cache.cpp
  ecs/query_changes.cpp
  ecs/query_slices.cpp
  ecs/query_state.cpp
  ecs/restore.cpp
  ecs/schedule.cpp
  ecs/schedule_order.cpp
  ecs/schedule_plan.cpp
  ecs/schedule_run.cpp
  ecs/schedule_tree.cpp
  ecs/set_field.cpp
  ecs/snapshot.cpp
  ecs/storage.cpp
  ecs/storage_archetypes.cpp
  ecs/storage_groups.cpp
  ecs/storage_hierarchy.cpp
  ecs/structure_lock.cpp
  ecs/type_registry.cpp
  ecs/value_text.cpp
  ecs/values.cpp
  ecs/verify.cpp
  ecs/watchers.cpp
  ecs/world.cpp
  ecs/world_hash.cpp
  ecs/world_observers.cpp
  ecs/world_resources.cpp)
# One translation unit, so that a spawn or a destroy is inlined from the world down to its columns.
set_target_properties(throng_ecs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(throng_ecs PUBLIC throng::jobs)
target_include_directories(throng_ecs SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})

# Highway includes each of these again for every SIMD target.
set(spatial_kernels
  spatial/grid_keys.cpp
  spatial/hits.cpp
  spatial/list_search.cpp
  spatial/nearest_search.cpp
  spatial/reach_sift.cpp
  spatial/sweep_search.cpp)
set_source_files_properties(${spatial_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
throng_module(spatial
  spatial/batch.cpp
  spatial/cell_layout.cpp
  spatial/grid.cpp
  spatial/grid_need.cpp
  spatial/index.cpp
  spatial/list_store.cpp
  spatial/morton_order.cpp
  spatial/plan.cpp
  spatial/point_columns.cpp
  spatial/point_set.cpp
  spatial/reach_filter.cpp
  spatial/search_structures.cpp
  spatial/tree.cpp
  ${spatial_kernels})
target_link_libraries(throng_spatial PUBLIC throng::jobs PRIVATE hwy::hwy_contrib)

throng_module(voxel
  voxel/activation.cpp
  voxel/atlas_image.cpp
  voxel/background.cpp
  voxel/block_map_reader.cpp
  voxel/block_map_writer.cpp
  voxel/block_table.cpp
  voxel/block_table_json.cpp
  voxel/chunk.cpp
  voxel/chunk_mesher.cpp
  voxel/directory.cpp
  voxel/exposed_faces.cpp
  voxel/files.cpp
  voxel/fill.cpp
  voxel/gltf.cpp
  voxel/gltf_primitives.cpp
  voxel/island.cpp
  voxel/mesh.cpp
  voxel/progress.cpp
  voxel/ray_cast.cpp
  voxel/shapes.cpp
  voxel/stale_chunks.cpp
  voxel/triangles.cpp
  voxel/tvox_reader.cpp
  voxel/tvox_writer.cpp
  voxel/vox_document.cpp
  voxel/vox_reader.cpp
  voxel/world.cpp
  voxel/world_builder.cpp)
# Most of its compile time goes to headers that all its files share. The two hottest are left to themselves, where
# g++ inlines them fully.
set_target_properties(throng_voxel PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(voxel/block_map_reader.cpp voxel/chunk_mesher.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(throng_voxel PUBLIC throng::jobs
  PRIVATE hwy::hwy nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::throng_codecs)
target_include_directories(throng_voxel SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})

throng_module(save
  save/block_writer.cpp
  save/contents_check.cpp
  save/contents_reader.cpp
  save/directory.cpp
  save/file_diff.cpp
  save/file_view.cpp
  save/inspect.cpp
  save/install.cpp
  save/migrations.cpp
  save/numbers.cpp
  save/read_plan.cpp
  save/save.cpp
  save/save_file.cpp
  save/type_finder.cpp
  save/value_reader.cpp
  save/value_writer.cpp
  save/world_writer.cpp)
set_target_properties(throng_save PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(throng_save PUBLIC throng::ecs PRIVATE nlohmann_json::nlohmann_json PkgConfig::throng_codecs)

throng_module(scene
  scene/bake.cpp
  scene/bakers.cpp
  scene/baking.cpp
  scene/debug_draw.cpp
  scene/entity_index.cpp
  scene/forest_sweep.cpp
  scene/forest_walk.cpp
  scene/gltf_accessor.cpp
  scene/gltf_mesh.cpp
  scene/live_scene.cpp
  scene/mesh.cpp
  scene/outline.cpp
  scene/propagation.cpp
  scene/scene.cpp
  scene/schema.cpp
  scene/source_json.cpp
  scene/sources.cpp
  scene/streaming.cpp
  scene/value_parser.cpp
  scene/voxels.cpp)
set_target_properties(throng_scene PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(scene/forest_sweep.cpp scene/forest_walk.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(throng_scene PUBLIC throng::save throng::spatial throng::voxel
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::throng_codecs)

throng_module(physics
  physics/authoring.cpp
  physics/box_tree.cpp
  physics/box_tree_search.cpp
  physics/collider_index.cpp
  physics/collision.cpp
  physics/contact_rows.cpp
  physics/distance.cpp
  physics/fast_bodies.cpp
  physics/form.cpp
  physics/form_tests.cpp
  physics/geometry.cpp
  physics/hull.cpp
  physics/hull_triangles.cpp
  physics/inspect.cpp
  physics/joint_rows.cpp
  physics/mass.cpp
  physics/mover.cpp
  physics/pair_contacts.cpp
  physics/proxy.cpp
  physics/proxy_table.cpp
  physics/regions.cpp
  physics/reports.cpp
  physics/separation.cpp
  physics/shape.cpp
  physics/sleep.cpp
  physics/solid.cpp
  physics/solver.cpp
  physics/stepper.cpp
  physics/surface.cpp
  physics/systems.cpp
  physics/ties.cpp
  physics/touch.cpp
  physics/voxel_surface.cpp
  physics/walk.cpp)
set_target_properties(throng_physics PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(physics/box_tree_search.cpp physics/contact_rows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Otherwise g++ runs out of room for inlining in so large a unit, and calls the smallest vector functions.
target_compile_options(throng_physics PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
target_link_libraries(throng_physics PUBLIC throng::scene PRIVATE hwy::hwy_contrib)

throng_module(net
  net/block.cpp
  net/broadcaster.cpp
  net/cipher.cpp
  net/client.cpp
  net/commands.cpp
  net/conductor.cpp
  net/connection.cpp
  net/directory.cpp
  net/feed.cpp
  net/follower.cpp
  net/gate.cpp
  net/key.cpp
  net/ledger.cpp
  net/mailbox.cpp
  net/predictor.cpp
  net/record.cpp
  net/replica.cpp
  net/schema.cpp
  net/server.cpp
  net/simulated_link.cpp
  net/smoother.cpp
  net/stream.cpp
  net/ticker.cpp
  net/udp.cpp
  net/word_plan.cpp
  net/word_plan_builder.cpp)
set_target_properties(throng_net PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(throng_net PUBLIC throng::save PRIVATE PkgConfig::throng_network)

throng_module(render
  render/built_in_shapes.cpp
  render/camera.cpp
  render/extents.cpp
  render/frame.cpp
  render/glass.cpp
  render/group.cpp
  render/history.cpp
  render/image.cpp
  render/line_board.cpp
  render/mesh_shape.cpp
  render/packer.cpp
  render/shape.cpp
  render/sift.cpp
  render/stage.cpp
  render/view.cpp
  render/volume.cpp
  render/voxel_packer.cpp)
set_target_properties(throng_render PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(render/sift.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(throng_render PUBLIC throng::scene
  PRIVATE hwy::hwy meshoptimizer::meshoptimizer PkgConfig::throng_codecs)

if(THRONG_BUILD_GL)
  throng_module(gl
    gl/calls.cpp
    gl/headless_context.cpp
    gl/programs.cpp
    gl/renderer.cpp
    gl/screen.cpp
    gl/uploads.cpp
    gl/window_context.cpp)
  set_target_properties(throng_gl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(throng_gl PUBLIC throng::render PRIVATE PkgConfig::throng_graphics)
  target_compile_definitions(throng_gl PRIVATE EGL_NO_X11)
endif()
