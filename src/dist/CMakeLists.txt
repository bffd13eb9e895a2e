add_library(lanewise_dist STATIC communicator.cpp library.cpp mpi.cpp nccl.cpp)
add_library(lanewise::dist ALIAS lanewise_dist)
set_target_properties(lanewise_dist PROPERTIES UNITY_BUILD ON)
target_link_libraries(lanewise_dist PUBLIC lanewise_core PRIVATE lanewise_message)
