#pragma once
// glTF's formulas as its specification and its extensions write them, in doubles. The shaders share none of this.

#include <lanewise/material.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lanewise::test::specification {

using Triple = glm::dvec3;
using std::numbers::pi;

inline double largest(Triple value) { return std::max({value.x, value.y, value.z}); }

/// The integral of `brdf(l) (n.l)` over the hemisphere about +Z.
template <class Brdf>
auto albedo(Brdf brdf, int steps) {
    decltype(brdf(Triple())) sum{};
    for (int ring = 0; ring < steps; ++ring) {
        const double down = (ring + 0.5) / steps * pi / 2;
        for (int sector = 0; sector < steps; ++sector) {
            // The view lies in the XZ plane, so half the circle serves.
            const double around = (sector + 0.5) / steps * pi;
            const Triple l(std::sin(down) * std::cos(around), std::sin(down) * std::sin(around), std::cos(down));
            sum += brdf(l) * l.z * std::sin(down);
        }
    }
    return sum * (pi * pi / steps / steps);
}

inline Triple at_cosine(double cosine) { return {std::sqrt(1 - cosine * cosine), 0, cosine}; }

inline double specular_brdf(Triple n, Triple v, Triple l, double roughness) {
    const double a2 = std::pow(roughness, 4);
    const double n_h = dot(n, normalize(v + l));
    const double n_l = dot(n, l);
    const double n_v = dot(n, v);
    const double d = a2 / (pi * std::pow(n_h * n_h * (a2 - 1) + 1, 2));
    return d / (2 * (n_v * std::sqrt(a2 + (1 - a2) * n_l * n_l) + n_l * std::sqrt(a2 + (1 - a2) * n_v * n_v)));
}

inline double sheen_brdf(Triple n, Triple v, Triple l, double roughness) {
    const double alpha = roughness * roughness;
    const auto fit = [t = std::pow(1 - alpha, 2)](double x) {
        return std::lerp(21.5473, 25.3245, t) /
                   (1 + std::lerp(3.82987, 3.32435, t) * std::pow(x, std::lerp(0.19823, 0.16801, t))) +
               std::lerp(-1.97760, -1.27393, t) * x + std::lerp(-4.32054, -4.85967, t);
    };
    const auto lambda = [&](double x) { return std::exp(x < 0.5 ? fit(x) : 2 * fit(0.5) - fit(std::max(1 - x, 0.0))); };
    const double sine_squared = std::max(1 - std::pow(dot(n, normalize(v + l)), 2), 0.0);
    const double d = (2 + 1 / alpha) * std::pow(sine_squared, 0.5 / alpha) / (2 * pi);
    return d / ((1 + lambda(dot(n, v)) + lambda(dot(n, l))) * 4 * dot(n, v) * dot(n, l));
}

inline Triple schlick(Triple f0, double cosine) { return f0 + (1.0 - f0) * std::pow(1 - std::abs(cosine), 5); }

/// For a light and a view above the surface.
inline Triple brdf(const Material& material, Triple n, Triple v, Triple l) {
    const double v_h = dot(v, normalize(v + l));
    const Triple base(material.base_colour);
    const double specular = specular_brdf(n, v, l, material.roughness);
    const Triple f0 =
        min(std::pow((1.0 - material.ior) / (1.0 + material.ior), 2) * Triple(material.specular_colour), 1.0);
    const Triple fresnel = double{material.specular} * schlick(f0, v_h);
    const Triple dielectric = (1 - largest(fresnel)) * base / pi + fresnel * specular;
    Triple sum = mix(dielectric, schlick(base, v_h) * specular, double{material.metallic});
    if (const Triple sheen(material.sheen_colour); largest(sheen) > 0) {
        const auto scaling = [&](double cosine) {
            const auto lobe = [&](Triple each) {
                return sheen_brdf({0, 0, 1}, at_cosine(cosine), each, material.sheen_roughness);
            };
            return 1 - largest(sheen) * albedo(lobe, 32);
        };
        sum = sheen * sheen_brdf(n, v, l, material.sheen_roughness) +
              sum * std::min(scaling(dot(n, v)), scaling(dot(n, l)));
    }
    if (material.clearcoat == 0) return sum;
    const Triple coat(specular_brdf(n, v, l, material.clearcoat_roughness));
    return mix(sum, coat, double{material.clearcoat} * schlick(Triple(0.04), dot(n, v)));
}

inline Triple pbr_neutral(Triple colour) {
    constexpr double f90 = 0.04;
    constexpr double ks = 0.8 - f90;
    constexpr double kd = 0.15;
    const double x = -largest(-colour);
    colour -= x <= 2 * f90 ? x - x * x / (4 * f90) : f90;
    const double p = largest(colour);
    if (p <= ks) return colour;
    const double pn = 1 - (1 - ks) * (1 - ks) / (p + 1 - 2 * ks);
    const double g = 1 / (kd * (p - pn) + 1);
    return colour * (pn / p) * g + pn * (1 - g);
}

}  // namespace lanewise::test::specification
