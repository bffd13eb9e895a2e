# These run in the oracle's Python, which has transformers, llama.cpp's programs and OpenAI's client.
set(run [[test -n "$LANEWISE_ORACLE_PYTHON" || exit 4 && exec "$LANEWISE_ORACLE_PYTHON" -B -m unittest --verbose "$0"]])
set(folders ${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/llm/engine)
foreach(name llama_cpp openai_client)
    add_test(NAME ${name} COMMAND sh -c "${run}" ${name}_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "LANEWISE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${folders}" SKIP_RETURN_CODE 4)
endforeach()
