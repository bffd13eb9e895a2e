#pragma once

#include <lanewise/result.hpp>

#include <filesystem>
#include <string>

/// The folder in the user's cache that holds MNIST. A file that is absent there, or has another SHA-256, is fetched.
lanewise::Result<std::filesystem::path> download_mnist(const std::string& mirror);
