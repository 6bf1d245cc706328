// CUDA's keywords and built-ins, for a kernel compiled as plain C++. No includes, to compile fast.

struct dim3 { unsigned x, y, z; };

namespace emulator {
dim3 thread_index(), block_index(), block_size(), grid_size();
void barrier(int line);
float add_atomically(float* place, float amount, int line);
double add_atomically(double* place, double amount, int line);
int add_atomically(int* place, int amount, int line);
int print(const char* format, ...);
void call_kernel();

// Wait for the lanes in the mask. The value goes in, and the operation's result takes its place.
enum Operation { SHUFFLE, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_XOR, BALLOT, ANY, ALL, SYNC };
void meet(Operation, unsigned mask, void* value, int size, int operand, int width, int line);

// The way that a thread takes through branches and loops, which costs.h follows.
typedef unsigned long long Context;
struct Step;
Step* reach_branch(int line);
void take_branch(Step* step);
bool begin_iteration(const void* loop, int line);
struct Loop {
    Context outer;
    const void* site;
    int line;
    Loop(int line);
    ~Loop();
    void iterate();
};

// An argument is eight bytes, read as whatever the kernel declares. As on a GPU, nothing converts.
const void* argument_bytes(int position);
struct Argument {
    int position;
    template <class Declared> operator Declared() const {
        return *static_cast<const Declared*>(argument_bytes(position));
    }
};
}  // namespace emulator

#ifndef RUNTIME
#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__ static  // blocks run one after another, so they can take turns with one copy
#define threadIdx emulator::thread_index()
#define blockIdx emulator::block_index()
#define blockDim emulator::block_size()
#define gridDim emulator::grid_size()
#define __syncthreads() emulator::barrier(__LINE__)
#define printf emulator::print

typedef __SIZE_TYPE__ size_t;
#define AT_LINE int line = __builtin_LINE()  // the caller's
inline float atomicAdd(float* p, float x, AT_LINE) { return emulator::add_atomically(p, x, line); }
inline double atomicAdd(double* p, double x, AT_LINE) { return emulator::add_atomically(p, x, line); }
inline int atomicAdd(int* p, int x, AT_LINE) { return emulator::add_atomically(p, x, line); }

constexpr int warpSize = 32;
#define OF_A_LANE(name, operation)                                                        \
    template <class Number>                                                               \
    auto name(unsigned mask, Number value, int operand, int width = warpSize, AT_LINE) {  \
        decltype(value * 1) own = value;  /* a bool becomes an int; a pointer is refused */ \
        emulator::meet(emulator::operation, mask, &own, sizeof own, operand, width, line); \
        return own;                                                                       \
    }
#define OF_ALL_LANES(Result, name, operation)                                             \
    inline Result name(unsigned mask, int vote, AT_LINE) {                                \
        emulator::meet(emulator::operation, mask, &vote, sizeof vote, 0, warpSize, line); \
        return vote;                                                                      \
    }
OF_A_LANE(__shfl_sync, SHUFFLE) OF_A_LANE(__shfl_up_sync, SHUFFLE_UP)
OF_A_LANE(__shfl_down_sync, SHUFFLE_DOWN) OF_A_LANE(__shfl_xor_sync, SHUFFLE_XOR)
OF_ALL_LANES(unsigned, __ballot_sync, BALLOT) OF_ALL_LANES(int, __any_sync, ANY)
OF_ALL_LANES(int, __all_sync, ALL)
inline void __syncwarp(unsigned mask = 0xffffffff, AT_LINE) {
    emulator::meet(emulator::SYNC, mask, &mask, 0, 0, warpSize, line);
}
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
#define SAME_BITS(name, From, To) \
    inline To name(From bits) { union { From from; To to; } both = {bits}; return both.to; }
SAME_BITS(__int_as_float, int, float) SAME_BITS(__float_as_int, float, int)
SAME_BITS(__longlong_as_double, long long, double) SAME_BITS(__double_as_longlong, double, long long)

#define OF_ONE(name)                                                  \
    inline float name##f(float x) { return __builtin_##name##f(x); }  \
    inline float name(float x) { return __builtin_##name##f(x); }     \
    inline double name(double x) { return __builtin_##name(x); }
#define OF_TWO(name)                                                              \
    inline float name##f(float x, float y) { return __builtin_##name##f(x, y); }  \
    inline float name(float x, float y) { return __builtin_##name##f(x, y); }     \
    inline double name(double x, double y) { return __builtin_##name(x, y); }
OF_ONE(exp) OF_ONE(expm1) OF_ONE(log) OF_ONE(log1p) OF_ONE(sqrt) OF_ONE(fabs)
OF_ONE(sin) OF_ONE(cos) OF_ONE(tanh) OF_ONE(erf) OF_ONE(floor) OF_ONE(ceil)
OF_ONE(exp2) OF_ONE(log2) OF_ONE(log10) OF_ONE(erfc) OF_ONE(round) OF_ONE(rint) OF_ONE(trunc)
OF_ONE(tan) OF_ONE(asin) OF_ONE(acos) OF_ONE(atan) OF_ONE(sinh) OF_ONE(cosh) OF_ONE(cbrt)
OF_TWO(fmax) OF_TWO(fmin) OF_TWO(pow) OF_TWO(copysign) OF_TWO(fmod) OF_TWO(hypot) OF_TWO(atan2)
inline float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float __expf(float x) { return expf(x); }  // on a GPU, these three are faster and less exact
inline float __logf(float x) { return logf(x); }
inline float __fdividef(float x, float y) { return x / y; }
#define __ldg(address) (*(address))  // a macro, so that the read counts on the caller's line
#define EXTREMES(A, B, Result)                                              \
    inline Result max(A x, B y) { return x > y || y != y ? x : y; }         \
    inline Result min(A x, B y) { return x < y || y != y ? x : y; }
EXTREMES(int, int, int) EXTREMES(unsigned, unsigned, unsigned)
EXTREMES(int, unsigned, unsigned) EXTREMES(unsigned, int, unsigned)
EXTREMES(long long, long long, long long) EXTREMES(float, float, float)
EXTREMES(double, double, double) EXTREMES(float, double, double) EXTREMES(double, float, double)
template <class Number> Number abs(Number x) { return x < 0 ? -x : x; }
template <class Number> bool isnan(Number x) { return __builtin_isnan(x); }
template <class Number> bool isinf(Number x) { return __builtin_isinf(x); }
template <class Number> bool isfinite(Number x) { return __builtin_isfinite(x); }
template <class Number> bool signbit(Number x) { return __builtin_signbit(x); }

// Branches and loops report to the runtime. So an endless loop is stopped at once, and by its line,
// and it is known which lanes of a warp are together. BEFORE_ puts a statement in front of the next
// one, in such a way that the two are still one statement, and take no `else` for themselves.
#ifndef SYNTAX_ONLY
#define BEFORE_(statement) if constexpr (statement; false) {} else
#define LOOP_ BEFORE_(emulator::Loop loop_(__LINE__))
#define if(...) \
    BEFORE_(auto branch_ = emulator::reach_branch(__LINE__)) \
    if (__VA_ARGS__) BEFORE_(emulator::take_branch(branch_))
#define for(...) LOOP_ for (__VA_ARGS__) BEFORE_(loop_.iterate())
#ifdef HAS_DO  // then a `while` may be the end of a statement, and nothing can be put in front of it
#define do LOOP_ do BEFORE_(loop_.iterate())
#define while(...) while (emulator::begin_iteration(nullptr, __LINE__) && (__VA_ARGS__))
#else
#define while(...) LOOP_ while (__VA_ARGS__) BEFORE_(loop_.iterate())
#endif
#endif
#endif
