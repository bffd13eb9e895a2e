# A build for another platform has no libcurl, and the cache is written for POSIX.
if(CMAKE_CROSSCOMPILING OR WIN32)
    add_library(lanewise_hub STATIC local_only.cpp)
    target_link_libraries(lanewise_hub PUBLIC lanewise_formats)
    return()
endif()

find_package(CURL 7.87 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(indicators REQUIRED)

add_library(lanewise_hub STATIC
    cache.cpp
    download.cpp
    gguf_choice.cpp
    http_client.cpp
    hub.cpp
    listing.cpp
    open_file.cpp
    progress.cpp
    remote_file.cpp
    settings.cpp
    shard_index.cpp
    snapshot.cpp)
target_link_libraries(lanewise_hub
    PUBLIC lanewise_message
    PRIVATE lanewise_formats CURL::libcurl OpenSSL::Crypto indicators::indicators)
lanewise_join_sources(lanewise_hub)
target_sources(lanewise_hub_files PRIVATE local_only.cpp)
