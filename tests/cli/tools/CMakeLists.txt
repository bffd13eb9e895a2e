set(cli ${PROJECT_SOURCE_DIR}/src/cli)
lanewise_add_test(tools
    SOURCES doctor_test.cpp survey_test.cpp timeline_test.cpp
        ${cli}/device_usage.cpp ${cli}/doctor/diagnose_cuda.cpp ${cli}/doctor/diagnose_webgpu.cpp
        ${cli}/doctor/diagnosis.cpp ${cli}/doctor/machine.cpp ${cli}/profile/summary.cpp ${cli}/profile/timeline.cpp
    LIBRARIES lanewise::core lanewise::formats)
lanewise_join_sources(tools_test)

# What profile_test.py profiles.
add_executable(profiled_program)
lanewise_add_kernels(profiled_program profiled_program.cpp)
target_link_libraries(profiled_program PRIVATE lanewise::core)
set_target_properties(profiled_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# It needs a process of its own.
lanewise_add_test(profile_cuda_mock SOURCES profile_mock_test.cpp ../../runtime/mock_driver.cpp LIBRARIES lanewise::core)
