# Every part links this, and with it sees the public headers and its neighbours' by their path under src/.
add_library(lanewise_message STATIC message.cpp)
target_include_directories(lanewise_message PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
