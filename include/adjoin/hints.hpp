// Hints that keep rare paths out of inner loops.
#pragma once

#if defined(__GNUC__)
#define ADJOIN_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), true)
#define ADJOIN_COLD __attribute__((noinline, cold))
#define ADJOIN_OUTLINE __attribute__((noinline))
#define ADJOIN_INLINE __attribute__((always_inline)) inline
#define ADJOIN_ALLOW_OFFSETS _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")
#define ADJOIN_END_ALLOW _Pragma("GCC diagnostic pop")
#else
#define ADJOIN_LIKELY(condition) (condition)
#define ADJOIN_COLD
#define ADJOIN_OUTLINE
#define ADJOIN_INLINE inline
#define ADJOIN_ALLOW_OFFSETS
#define ADJOIN_END_ALLOW
#endif
