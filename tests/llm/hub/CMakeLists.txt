find_package(httplib REQUIRED)

# httplib calls getaddrinfo_a, which is in libanl before glibc 2.34.
lanewise_add_test(hub SOURCES hub_test.cpp mock_hub.cpp LIBRARIES lanewise_hub httplib::httplib anl)
# Optimising the mock's server takes longer than it could ever save.
target_compile_options(hub_test PRIVATE -O0)
