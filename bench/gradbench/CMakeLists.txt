cmake_minimum_required(VERSION 3.20)
project(AdjoinGradBench LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()
find_package(nlohmann_json 3 REQUIRED)

add_executable(adjoin-gradbench main.cpp json.cpp gradient_evals.cpp jacobian_evals.cpp nested_evals.cpp)
target_link_libraries(adjoin-gradbench PRIVATE nlohmann_json::nlohmann_json)

# The derivatives of a::f go to a_f.hpp.
function(differentiate header function)
  string(REPLACE "::" "_" name ${function})
  adjoin_differentiate(adjoin-gradbench SOURCES objectives/${header} FUNCTION ${function} OUTPUT ${name}.hpp ${ARGN})
endfunction()

differentiate(hello.h hello::square WRT x)
differentiate(llsq.h llsq::misfit WRT coefficients)
differentiate(lse.h lse::log_sum_exp WRT terms)
differentiate(det.h det::determinant WRT matrix)
differentiate(ode.h ode::last_entry WRT rates)
differentiate(gmm.h gmm::log_posterior WRT mixture)
differentiate(kmeans.h kmeans::cost WRT centroids EMIT hvp)
differentiate(lstm.h lstm::loss WRT network)

differentiate(ba.h ba::reproject WRT camera point weight EMIT jacobian
  OPTIONS --size camera=11,point=3,error=2 --no-alias)
differentiate(ba.h ba::weight_error WRT weight)
differentiate(ht.h ht::residuals WRT pose barycentric EMIT jacobian jvp OPTIONS --no-alias)

differentiate(particle_inner.h particle::potential WRT place EMIT grad jvp)
differentiate(particle_outer.h particle::miss_by_forward WRT control EMIT grad jvp)
differentiate(particle_outer.h particle::miss_by_reverse WRT control EMIT grad jvp)
differentiate(saddle_inner.h saddle::regret WRT y EMIT grad jvp)
differentiate(saddle_outer.h saddle::price_by_forward WRT x EMIT grad jvp)
differentiate(saddle_outer.h saddle::price_by_reverse WRT x EMIT grad jvp)
