/*
 * A cl_half is an integer type, so by itself the compiler would read the half 2.0 as the number 16384, and the
 * value 3.0 as the bit pattern 3. Each function that takes a scalar therefore has a macro of the same name, which makes
 * both mistakes errors. Nothing else changes, and the name alone is still the function. Names that end in _ are
 * internal.
 */
#if defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSVC_LANG)) /* MSVC leaves __cplusplus at 1997. */
extern "C++" {
#include <type_traits>
#include <utility>

/* Of all numbers, only integers have a complement. */
template <typename T>
constexpr auto halfcl_is_integer_(int) -> decltype(void(~std::declval<T>()), true) {
    return true;
}
template <typename T>
constexpr bool halfcl_is_integer_(...) {
    return false;
}

template <typename T>
using halfcl_is_plain_ = std::integral_constant<bool, std::is_arithmetic<T>::value || std::is_enum<T>::value>;

/* A parameter of type P, which sees the type of its argument. */
template <typename P, bool is_bits = std::is_same<P, uint16_t>::value>
struct halfcl_scalar_ {
    P value;

    template <typename T, typename std::enable_if<halfcl_is_plain_<T>::value, int>::type = 0>
    halfcl_scalar_(T argument) : value(static_cast<P>(argument)) {
        static_assert(is_bits || !std::is_same<T, uint16_t>::value,
                      "a cl_half is a bit pattern, and this scalar is a value: pass halfcl_to_float of it");
        static_assert(!is_bits || halfcl_is_integer_<T>(0),
                      "a bit pattern is wanted here, not a floating-point value: pass halfcl_from_float of it");
    }

    /* Anything else that converts to a number. Some cannot be passed by value: std::atomic, __fp16. */
    template <typename T,
              typename std::enable_if<!halfcl_is_plain_<typename std::decay<T>::type>::value, int>::type = 0>
    halfcl_scalar_(T &&argument) : value(static_cast<P>(argument)) {
        static_assert(!is_bits || halfcl_is_integer_<T>(0),
                      "a bit pattern is wanted here, not a floating-point value: pass halfcl_from_float of it");
    }

    operator P() const { return value; }
};

template <typename P>
using halfcl_parameter_ =
    typename std::conditional<std::is_floating_point<P>::value || std::is_same<P, uint16_t>::value, halfcl_scalar_<P>,
                              P>::type;

template <typename R, typename... P>
struct halfcl_function_ {
    R (*function)(P...);
    R operator()(halfcl_parameter_<P>... arguments) const { return function(arguments...); }
};

template <typename R, typename... P>
halfcl_function_<R, P...> halfcl_checked_(R (*function)(P...)) {
    return {function};
}
}
#define HALFCL_CHECKED_(function, arguments, ...) halfcl_checked_(function)(__VA_ARGS__)

#elif !defined(__cplusplus) && defined(__STDC_VERSION__) && __STDC_VERSION__ >= (defined(__GNUC__) ? 199901L : 201112L)
#ifdef __GNUC__
#define HALFCL_GENERIC_ __extension__ _Generic
#else
#define HALFCL_GENERIC_ _Generic
#endif

/* A wrong argument becomes one of these, which no parameter takes, and the compiler's error shows the name. */
struct a_cl_half_is_a_bit_pattern_so_pass_halfcl_to_float_of_it {
    char unused;
};
struct a_bit_pattern_is_wanted_so_pass_halfcl_from_float_of_it {
    char unused;
};

/* clang-format off */
#define HALFCL_VALUE_(...) HALFCL_GENERIC_((__VA_ARGS__), \
    uint16_t: (struct a_cl_half_is_a_bit_pattern_so_pass_halfcl_to_float_of_it){0}, \
    default: (__VA_ARGS__))
/* The sum has one of these two types for every integer, and for no floating-point type, _Float16 included. */
#define HALFCL_BITS_(...) HALFCL_GENERIC_((__VA_ARGS__) + 0LL, \
    long long: (__VA_ARGS__), \
    unsigned long long: (__VA_ARGS__), \
    default: (struct a_bit_pattern_is_wanted_so_pass_halfcl_from_float_of_it){0})
/* clang-format on */

/* The arguments are expanded once here, so a macro may stand for several of them. */
#define HALFCL_CHECKED_(function, arguments, ...) function(arguments(__VA_ARGS__))
#endif
