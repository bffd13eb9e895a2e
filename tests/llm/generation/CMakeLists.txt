lanewise_add_test(generation SOURCES model_test.cpp parts_test.cpp scheduler_test.cpp LIBRARIES lanewise_llm)
target_compile_options(generation_test PRIVATE -O0)
lanewise_join_sources(generation_test)
