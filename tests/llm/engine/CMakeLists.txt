add_library(engine_reference STATIC reference.cpp)
target_include_directories(engine_reference PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(engine_reference PUBLIC lanewise_engine)

lanewise_add_test(engine
    SOURCES attention_test.cpp model_test.cpp product_test.cpp projection_test.cpp sampling_test.cpp tensor_test.cpp
    LIBRARIES engine_reference)
lanewise_join_sources(engine_test)

# The script is built into the test, which then runs from a package too.
file(READ transformers_oracle.py oracle_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS transformers_oracle.py)
file(CONFIGURE OUTPUT transformers_oracle.inc CONTENT "R\"script(@oracle_script@)script\"" @ONLY)
lanewise_add_test(transformers
    SOURCES transformers_test.cpp ${PROJECT_SOURCE_DIR}/src/cli/process.cpp
    LIBRARIES engine_reference lanewise_hub lanewise_tokenizer)
target_include_directories(transformers_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The longest tests start first, so that neither core idles at the end.
set_tests_properties(engine transformers PROPERTIES COST 100)
