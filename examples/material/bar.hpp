// A bar of soft tissue. The caller chooses the material at run time, so the gradient runs on the tape.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

class Material {
public:
    virtual ~Material() = default;
    virtual double energy(double stretch) const = 0;
};

class Rubber : public Material {
public:
    explicit Rubber(double modulus) : modulus_(modulus) {}
    double energy(double stretch) const override { return modulus_ * (stretch * stretch + 2 / stretch - 3); }

private:
    double modulus_;
};

/// The mean energy of fibres that point in all directions. This is where the time goes, and Adjoin compiles it.
inline double fibre_energy(double stretch, double stiffening, int fibres) {
    double sum = 0;
    for (int i = 0; i < fibres; ++i) {
        const double along = (i + 0.5) / fibres;
        const double strain = along * along * stretch * stretch + (1 - along * along) / stretch - 1;
        // Crimped fibres take up load only as they straighten.
        const double taut = strain * strain;
        const double recruited = taut / (0.01 + taut);
        const double share = recruited * recruited * (3 - 2 * recruited);
        const double stored = taut * (1 + stiffening * taut * (0.5 + stiffening * taut / 6));
        sum += (1 + 3 * along * along) * share * stored;
    }
    return sum / fibres;
}

class Tissue : public Material {
public:
    Tissue(const Material& ground, double stiffening) : ground_(ground), stiffening_(stiffening) {}
    double energy(double stretch) const override {
        return ground_.energy(stretch) + fibre_energy(stretch, stiffening_, 2000);
    }

private:
    const Material& ground_;
    double stiffening_;
};

inline double bar_energy(const std::vector<double>& stretch, const Material& material) {
    double sum = 0;
    for (const double each : stretch) sum += material.energy(each);
    return sum / static_cast<double>(stretch.size());
}

/// The same under another name, for a gradient with nothing compiled.
inline double taped_bar_energy(const std::vector<double>& stretch, const Material& material) {
    return bar_energy(stretch, material);
}
