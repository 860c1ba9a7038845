// Storage for what each thread keeps between calls.
#pragma once

// WebAssembly without atomics has one thread, and its C++ library cannot destroy a thread_local.
#if defined(__wasm__) && !defined(__wasm_atomics__)
#define ADJOIN_PER_THREAD static
#else
#define ADJOIN_PER_THREAD thread_local
#endif
