/* Loaded into Singular, to make an error of each operation that would silently lose an integer's high bits.

   Its `int` holds 64 bits and is cut to 32 by nearly all that reads it, and an `intvec` wraps round. These
   functions stand in front of the interpreter's own, under their C++ names, so libraries are covered too. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct value { struct value *next; } value;
typedef struct { int *entries, rows, columns; } intvec;
typedef struct { double low, high; int columns; } range;

int type_of(value *) __asm__("_ZN6sleftv3TypEv") __attribute__((weak));
void *data_of(value *) __asm__("_ZN6sleftv4DataEv") __attribute__((weak));
char *text_of(value *, void *, int, int) __asm__("_ZN6sleftv6StringEPvii") __attribute__((weak));
const char *operator_name(int) __asm__("_Z8iiTwoOpsi") __attribute__((weak));
void WerrorS(const char *) __attribute__((weak));

/* Whether a token has this name. The numbers change between versions, and looking one up is slow. */
#define IS(token, name) ({ \
    static signed char known[1024]; \
    int number = (token); \
    number > 127 && number < 1024 && \
        (known[number] ?: (known[number] = strcmp(operator_name(number), name) ? -1 : 1)) > 0; })

static int refuse(void) {
    WerrorS("integer overflow: this needs more than the 32 bits of an int, intvec or intmat. "
            "Compute with bigint or bigintmat from the start, as in bigint(2)^40");
    return 1;
}

static int is_int(value *a) { return IS(type_of(a), "int"); }
static int is_array(value *a) { return IS(type_of(a), "intvec") || IS(type_of(a), "intmat"); }
static int outside(double x) { return x < INT_MIN || x > INT_MAX; }

static int any_wide(value *a) {
    for (; a; a = a->next)
        if (is_int(a) && outside((long)data_of(a))) return 1;
    return 0;
}

static range range_of(value *a) {
    if (is_int(a)) return (range){(long)data_of(a), (long)data_of(a), 0};
    intvec *v = data_of(a);
    range r = {0, 0, v ? v->columns : 1};
    for (int i = 0; v && i < v->rows * v->columns; i++) {
        if (!i || v->entries[i] < r.low) r.low = v->entries[i];
        if (!i || v->entries[i] > r.high) r.high = v->entries[i];
    }
    return r;
}

static double size_of(range r) { return -r.low > r.high ? -r.low : r.high; }

static int may_wrap(range a, int op, range b) {
    if (op == '+') return outside(a.low + b.low) || outside(a.high + b.high);
    if (op == '-') return outside(a.low - b.high) || outside(a.high - b.low);
    return outside(size_of(a) * size_of(b) * (a.columns && b.columns ? a.columns : 1));
}

/* Whether a number that is to become an int is too large. Its text is the one form that all kinds share. */
static int is_too_large(value *a) {
    if (is_int(a) || is_array(a) || IS(type_of(a), "string") || IS(type_of(a), "list")) return 0;
    for (char *at = text_of(a, 0, 0, 1), *end; at && *at; at = end + (*end != 0)) {
        double x = strtod(at, &end);
        if (outside(*end == '/' ? x / strtod(end + 1, &end) : x)) return 1;
    }
    return 0;
}

static int unary_loses(value *a, int op) {
    static int announced;
    if (!announced) announced = !setenv("GUARDED", "1", 1);
    if (IS(op, "defined") || IS(op, "typeof") || IS(op, "nameof") || IS(op, "print")) return 0;
    if (IS(op, "int") || IS(op, "intvec") || IS(op, "intmat")) return any_wide(a) || is_too_large(a);
    if (IS(op, "++") || IS(op, "--"))
        return is_int(a) && outside((long)data_of(a) + (IS(op, "++") ? 1.0 : -1.0));
    if (IS(op, "trace") && is_array(a)) return outside(size_of(range_of(a)) * range_of(a).columns);
    return any_wide(a);
}

static int binary_loses(value *a, int op, value *b) {
    int arithmetic = op == '+' || op == '-' || op == '*';
    /* These keep 64 bits and warn beyond that, so that 2^31 - 1 is right. So does printing with %p. */
    if ((arithmetic || op == '^') && is_int(a) && is_int(b)) return 0;
    if (IS(op, "print") && IS(type_of(b), "string") && !strcmp(data_of(b), "%p")) return 0;
    if (any_wide(a) || any_wide(b)) return 1;
    return arithmetic && (is_int(a) || is_array(a)) && (is_int(b) || is_array(b)) &&
           may_wrap(range_of(a), op, range_of(b));
}

#define GUARD(name, symbol, parameters, arguments, loses) \
    int name parameters __asm__(symbol); \
    int name parameters { \
        static int (*own) parameters; \
        if (!own) own = dlsym(RTLD_NEXT, symbol); \
        int able = type_of && data_of && text_of && operator_name && WerrorS; \
        return able && (loses) ? refuse() : own arguments; \
    }

GUARD(unary, "_Z12iiExprArith1P6sleftvS0_i", (value *to, value *a, int op), (to, a, op), unary_loses(a, op))
GUARD(binary, "_Z12iiExprArith2P6sleftvS0_iS0_i", (value *to, value *a, int op, value *b, int call),
      (to, a, op, b, call), binary_loses(a, op, b))
GUARD(ternary, "_Z12iiExprArith3P6sleftviS0_S0_S0_", (value *to, int op, value *a, value *b, value *c),
      (to, op, a, b, c), any_wide(a) || any_wide(b) || any_wide(c))
GUARD(variadic, "_Z12iiExprArithMP6sleftvS0_i", (value *to, value *a, int op), (to, a, op), any_wide(a))
GUARD(assign, "_Z8iiAssignP6sleftvS0_i", (value *to, value *a, int top), (to, a, top), any_wide(a))
