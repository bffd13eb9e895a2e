find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_library(LANEWISE_XCB_LIBRARY xcb REQUIRED)

lanewise_add_test(window SOURCES steer_test.cpp surface_test.cpp window_test.cpp
    LIBRARIES lanewise_window ${LANEWISE_XCB_LIBRARY})
lanewise_join_sources(window_test)
set_target_properties(window_test PROPERTIES
    TEST_LAUNCHER "${Python3_EXECUTABLE};-B;${PROJECT_SOURCE_DIR}/tests/cli/x_server.py")
