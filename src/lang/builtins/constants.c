/* What C++ kernels compute at compile time on the way to a layout: constants, enumerators, integer
 * functions and questions about types. */
#include "catalog/descriptor/descriptor.h"
#include "catalog/kernel/kernel.h"
#include "lang/builtins/library.h"

static const TsValue *constant(TsCall *call) {
  return ts_call_integer(call, call->builtin->variant);
}

static const TsValue *compute_capability(TsCall *call) {
  const TsBuiltin *tag =
      call->args[0]->kind == TS_SYMBOL ? ts_builtin_find(call->args[0]->symbol) : NULL;
  return tag && tag->call == ts_call_own_name && tag->variant ? ts_call_integer(call, tag->variant)
                                                              : ts_call_refuse(call, call->args[0]);
}

static const TsValue *is_same(TsCall *call) {
  const TsValue *a = call->args[0], *b = call->args[1];
  /* Of int and uint_bit_t<32>, only the width is kept. */
  if (a->kind == TS_DTYPE && b->kind == TS_DTYPE && a->dtype.bits == b->dtype.bits &&
      (!a->dtype.name || !b->dtype.name))
    return ts_call_unsupported(call);
  return ts_call_integer(call, ts_value_equal(a, b));
}

static const TsValue *conditional_return(TsCall *call) {
  return call->args[call->args[0]->integer ? 1 : 2];
}

enum { GCD, LCM };

static const TsValue *common(TsCall *call) {
  int64_t a = call->args[0]->integer, b = call->args[1]->integer, divisor = ts_gcd(a, b);
  if (a < 0 || b < 0)
    return ts_call_unsupported(call);
  return ts_call_integer(call, call->builtin->variant == LCM && divisor ? ts_mul(a / divisor, b)
                                                                        : divisor);
}

static const TsValue *bits_to_bytes(TsCall *call) {
  return ts_recipe(call, "ceil_div($0, 8)", call->args);
}

static const TsValue *operand_type(TsCall *call) {
  const TsMmaAtom *mma = call->args[0]->object->mma;
  TsDType type = mma->types[call->builtin->variant];
  return type.name ? ts_value_dtype(call->arena, type) : ts_call_unsupported(call);
}

enum { TILED_THREADS, TILED_VALUES, ATOM_THREADS, ATOM_VALUES, SOURCE_VALUES, DESTINATION_VALUES };

static const TsValue *count_of_copy(TsCall *call) {
  static const char *const layouts[] = {"TiledLayout_TV", "TiledLayout_TV", "ValLayoutRef",
                                        "ValLayoutRef",   "ValLayoutSrc",   "ValLayoutDst"};
  int which = call->builtin->variant;
  const TsValue *layout = ts_object_member(call->args[0]->object, layouts[which]);
  int mode = which != TILED_THREADS && which != ATOM_THREADS;
  return layout ? ts_call_integer(call, layout->layout->modes[mode]->size)
                : ts_call_refuse(call, call->args[0]);
}

static const TsValue *swizzle_mode(TsCall *call) {
  return ts_value_symbol(call->arena, ts_swizzle_modes[call->builtin->variant].symbol);
}

/* An enumeration is an object whose members are its constants. */
static const TsValue *enumeration(TsCall *call, const char *const *names, int count) {
  TsObject *object = ts_object_new(call->arena, TS_OBJECT_OTHER, call->builtin->names);
  for (int i = 0; i < count; i++)
    ts_object_add_member(
        object, names[i],
        ts_call_symbol(call, ts_join(call->arena, object->text, "::", names[i], NULL)));
  return ts_value_object(call->arena, object);
}

static const TsValue *kinds(TsCall *call) {
  const char *names[TS_N_MMA_KINDS];
  for (int kind = 0; kind < TS_N_MMA_KINDS; kind++)
    names[kind] = ts_mma_kind_name(kind);
  return enumeration(call, names, TS_N_MMA_KINDS);
}

static const TsValue *shifts(TsCall *call) {
  return enumeration(call, (const char *[]){"NoShift", "MaxShift8", "MaxShift16", "MaxShift32"}, 4);
}

static const TsValue *reuses(TsCall *call) {
  return enumeration(call, (const char *[]){"None", "Keep", "Reuse"}, 3);
}

static const TsValue *unwrap_kernel(TsCall *call) {
  const TsValue *value = call->args[0];
  return value->kind == TS_OBJECT && ts_is_kernel_name(value->object->text)
             ? value
             : ts_refuse(call->error, _("expected a kernel's name, not %s"),
                         ts_value_excerpt(call->arena, value));
}

#define CONSTANT N_("A constant of CUTLASS's.")
#define OF_AN_ATOM N_("A member of an MMA or a copy.")
#define ARCHITECTURE(number)                                                                       \
  { "Sm" #number, "", ts_call_own_name, number, "", CONSTANT }
#define MEMBER TS_BUILTIN_IS_MEMBER

const TsBuiltin ts_constant_builtins[] = {
    {"true True", "", constant, 1, "", "1"},
    {"false False", "", constant, 0, "", "0"},
    {"integral_constant constant", "vv", ts_call_argument, 1, "<Type, value>",
     N_("The value itself."), TS_BUILTIN_TAKES_TYPES},
    {"Major", "", ts_call_own_name, 0, "", N_("The type of Major::K and Major::MN.")},
    {"ScaleIn", "", ts_call_own_name, 0, "", N_("The type of ScaleIn::One and ScaleIn::Neg.")},
    {"SWIZZLE_NONE CU_TENSOR_MAP_SWIZZLE_NONE", "", swizzle_mode, 0, "",
     N_("For tma_box and smem_desc: no swizzle.")},
    {"SWIZZLE_32B CU_TENSOR_MAP_SWIZZLE_32B", "", swizzle_mode, 1, "",
     N_("For tma_box and smem_desc: 16-byte chunks swizzled within 32 bytes.")},
    {"SWIZZLE_64B CU_TENSOR_MAP_SWIZZLE_64B", "", swizzle_mode, 2, "",
     N_("For tma_box and smem_desc: 16-byte chunks swizzled within 64 bytes.")},
    {"SWIZZLE_128B CU_TENSOR_MAP_SWIZZLE_128B", "", swizzle_mode, 3, "",
     N_("For tma_box and smem_desc: 16-byte chunks swizzled within 128 bytes.")},
    {"SWIZZLE_128B_ATOM_32B CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B SWIZZLE_128B_BASE32B", "",
     swizzle_mode, 4, "",
     N_("For tma_box and smem_desc: 32-byte chunks swizzled within 128 bytes.")},
    {"BMatrixBufferReuse", "", reuses, 0, "::Keep",
     N_("For Rubin's MMAs: whether B stays for the next one.")},
    {"SWIZZLE_128B_ATOM_32B_FLIP_8B CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B", "",
     ts_call_own_name, 0, "",
     N_("For tma_box: 32-byte chunks swizzled, and 8-byte halves swapped in every other row.")},
    {"SWIZZLE_128B_ATOM_64B CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B", "", ts_call_own_name, 0, "",
     N_("For tma_box: 64-byte chunks swizzled within 128 bytes.")},
    {"SWIZZLE_96B", "", ts_call_own_name, 0, "",
     N_("For tma_box: 16-byte chunks swizzled in rows of 96 bytes.")},
    {"kind", "", kinds, 0, "::f16", N_("For InstrDescriptor: the kind of a tcgen05.mma.")},
    {"MaxShift", "", shifts, 0, "::NoShift",
     N_("For make_instr_desc: the maximum shift of a .ws MMA.")},
    {"Kernel Kernel2 device_kernel", "v", unwrap_kernel, 0, "<name>",
     N_("A CUTLASS kernel, as a profiler prints it"), TS_BUILTIN_TEMPLATE_ONLY},

    {"NumThreadsPerWarp", "", constant, 32, "", CONSTANT},
    {"NumThreadsPerWarpGroup", "", constant, 128, "", CONSTANT},
    {"NumThreadsPerHalfWarp", "", constant, 16, "", CONSTANT},
    {"NumThreadsPerQuadPair", "", constant, 8, "", CONSTANT},
    {"NumWarpsPerWarpGroup NumThreadsPerQuad", "", constant, 4, "", CONSTANT},
    ARCHITECTURE(70),
    ARCHITECTURE(75),
    ARCHITECTURE(80),
    ARCHITECTURE(86),
    ARCHITECTURE(89),
    ARCHITECTURE(90),
    ARCHITECTURE(100),
    ARCHITECTURE(103),
    ARCHITECTURE(120),
    {"kMinComputeCapability", "v", compute_capability, 0, "(architecture)", CONSTANT},
    {"is_same_v is_same", "vv", is_same, 0, "<A, B>", N_("1 if the two are the same, else 0."),
     TS_BUILTIN_TAKES_TYPES},
    {"conditional_return", "ivv", conditional_return, 0, "<condition>(a, b)",
     N_("a if the condition holds, else b.")},
    {"gcd", "ii", common, GCD, "(a, b)", N_("The greatest common divisor.")},
    {"lcm", "ii", common, LCM, "(a, b)", N_("The least common multiple.")},
    {"bits_to_bytes", "i", bits_to_bytes, 0, "(bits)", N_("Bits as bytes, rounded up.")},
    {"ValTypeA", "a", operand_type, TS_OPERAND_A, "(mma)", OF_AN_ATOM, MEMBER},
    {"ValTypeB", "a", operand_type, TS_OPERAND_B, "(mma)", OF_AN_ATOM, MEMBER},
    {"ValTypeC ValTypeD", "a", operand_type, TS_OPERAND_C, "(mma)", OF_AN_ATOM, MEMBER},
    {"TiledNumThr", "c", count_of_copy, TILED_THREADS, "(copy)", OF_AN_ATOM, MEMBER},
    {"TiledNumVal", "c", count_of_copy, TILED_VALUES, "(copy)", OF_AN_ATOM, MEMBER},
    {"AtomNumThr", "c", count_of_copy, ATOM_THREADS, "(copy)", OF_AN_ATOM, MEMBER},
    {"AtomNumVal", "c", count_of_copy, ATOM_VALUES, "(copy)", OF_AN_ATOM, MEMBER},
    {"NumValSrc", "c", count_of_copy, SOURCE_VALUES, "(copy)", OF_AN_ATOM, MEMBER},
    {"NumValDst", "c", count_of_copy, DESTINATION_VALUES, "(copy)", OF_AN_ATOM, MEMBER},
    {0},
};
