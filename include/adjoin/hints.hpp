// Hints that keep rare paths out of inner loops.
#pragma once

#if defined(__GNUC__)
#define ADJOIN_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), true)
#define ADJOIN_COLD __attribute__((noinline, cold))
#define ADJOIN_OUTLINE __attribute__((noinline))
#define ADJOIN_ALLOW_OFFSETS _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")
#define ADJOIN_END_ALLOW _Pragma("GCC diagnostic pop")
#else
#define ADJOIN_LIKELY(condition) (condition)
#define ADJOIN_COLD
#define ADJOIN_OUTLINE
#define ADJOIN_ALLOW_OFFSETS
#define ADJOIN_END_ALLOW
#endif

// Says what a generated function was made from. Only Adjoin reads it, when it differentiates a call of that function.
#ifndef ADJOIN_ORIGIN
#define ADJOIN_ORIGIN(kind, wrt, function)
#endif

// Without optimisation, inlining only makes the build slow and the stack large. ADJOIN_BODY is for lambdas.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define ADJOIN_BODY __attribute__((always_inline))
#define ADJOIN_UNROLL _Pragma("GCC unroll 16")
#else
#define ADJOIN_BODY
#define ADJOIN_UNROLL
#endif
#define ADJOIN_INLINE ADJOIN_BODY inline
