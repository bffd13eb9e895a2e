#include "compiler/driver/driver.hpp"

int main(int argc, char** argv) { return lanewise::compiler::run_driver({argv + 1, argv + argc}); }
