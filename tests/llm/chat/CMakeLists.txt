lanewise_add_test(chat SOURCES format_test.cpp reply_test.cpp LIBRARIES lanewise_chat ZLIB::ZLIB)
target_compile_options(chat_test PRIVATE -O0)
lanewise_join_sources(chat_test)
