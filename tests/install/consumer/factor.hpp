#pragma once

inline constexpr int factor = 3;
