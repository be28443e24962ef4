throng_module(net)
set_target_properties(throng_net PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Asio brings in the system's socket headers and their macros, which no other file should see.
set_source_files_properties(transport/udp.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(throng_net PRIVATE $<BUILD_INTERFACE:asio::asio> PkgConfig::throng_sodium PkgConfig::throng_zstd
  $<$<PLATFORM_ID:Windows>:ws2_32>)
