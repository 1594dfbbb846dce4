/* Inline assembly has no arrays, so each length of register vector needs its own text and operands.
 * These are named for the N of a wgmma, and hold N / 2 registers. They are operands 7 and up, so
 * that the numbers of the other seven do not depend on N. */
#pragma once

#define TEXT_8 "%7, %8, %9, %10"
#define TEXT_16 TEXT_8 ", %11, %12, %13, %14"
#define TEXT_24 TEXT_16 ", %15, %16, %17, %18"
#define TEXT_32 TEXT_24 ", %19, %20, %21, %22"
#define TEXT_40 TEXT_32 ", %23, %24, %25, %26"
#define TEXT_48 TEXT_40 ", %27, %28, %29, %30"
#define TEXT_56 TEXT_48 ", %31, %32, %33, %34"
#define TEXT_64 TEXT_56 ", %35, %36, %37, %38"
#define TEXT_72 TEXT_64 ", %39, %40, %41, %42"
#define TEXT_80 TEXT_72 ", %43, %44, %45, %46"
#define TEXT_88 TEXT_80 ", %47, %48, %49, %50"
#define TEXT_96 TEXT_88 ", %51, %52, %53, %54"
#define TEXT_104 TEXT_96 ", %55, %56, %57, %58"
#define TEXT_112 TEXT_104 ", %59, %60, %61, %62"
#define TEXT_120 TEXT_112 ", %63, %64, %65, %66"
#define TEXT_128 TEXT_120 ", %67, %68, %69, %70"
#define TEXT_136 TEXT_128 ", %71, %72, %73, %74"
#define TEXT_144 TEXT_136 ", %75, %76, %77, %78"
#define TEXT_152 TEXT_144 ", %79, %80, %81, %82"
#define TEXT_160 TEXT_152 ", %83, %84, %85, %86"
#define TEXT_168 TEXT_160 ", %87, %88, %89, %90"
#define TEXT_176 TEXT_168 ", %91, %92, %93, %94"
#define TEXT_184 TEXT_176 ", %95, %96, %97, %98"
#define TEXT_192 TEXT_184 ", %99, %100, %101, %102"
#define TEXT_200 TEXT_192 ", %103, %104, %105, %106"
#define TEXT_208 TEXT_200 ", %107, %108, %109, %110"
#define TEXT_216 TEXT_208 ", %111, %112, %113, %114"
#define TEXT_224 TEXT_216 ", %115, %116, %117, %118"
#define TEXT_232 TEXT_224 ", %119, %120, %121, %122"
#define TEXT_240 TEXT_232 ", %123, %124, %125, %126"
#define TEXT_248 TEXT_240 ", %127, %128, %129, %130"
#define TEXT_256 TEXT_248 ", %131, %132, %133, %134"

#define LIST_8 FOUR("+r", d, 0)
#define LIST_16 LIST_8, FOUR("+r", d, 4)
#define LIST_24 LIST_16, FOUR("+r", d, 8)
#define LIST_32 LIST_24, FOUR("+r", d, 12)
#define LIST_40 LIST_32, FOUR("+r", d, 16)
#define LIST_48 LIST_40, FOUR("+r", d, 20)
#define LIST_56 LIST_48, FOUR("+r", d, 24)
#define LIST_64 LIST_56, FOUR("+r", d, 28)
#define LIST_72 LIST_64, FOUR("+r", d, 32)
#define LIST_80 LIST_72, FOUR("+r", d, 36)
#define LIST_88 LIST_80, FOUR("+r", d, 40)
#define LIST_96 LIST_88, FOUR("+r", d, 44)
#define LIST_104 LIST_96, FOUR("+r", d, 48)
#define LIST_112 LIST_104, FOUR("+r", d, 52)
#define LIST_120 LIST_112, FOUR("+r", d, 56)
#define LIST_128 LIST_120, FOUR("+r", d, 60)
#define LIST_136 LIST_128, FOUR("+r", d, 64)
#define LIST_144 LIST_136, FOUR("+r", d, 68)
#define LIST_152 LIST_144, FOUR("+r", d, 72)
#define LIST_160 LIST_152, FOUR("+r", d, 76)
#define LIST_168 LIST_160, FOUR("+r", d, 80)
#define LIST_176 LIST_168, FOUR("+r", d, 84)
#define LIST_184 LIST_176, FOUR("+r", d, 88)
#define LIST_192 LIST_184, FOUR("+r", d, 92)
#define LIST_200 LIST_192, FOUR("+r", d, 96)
#define LIST_208 LIST_200, FOUR("+r", d, 100)
#define LIST_216 LIST_208, FOUR("+r", d, 104)
#define LIST_224 LIST_216, FOUR("+r", d, 108)
#define LIST_232 LIST_224, FOUR("+r", d, 112)
#define LIST_240 LIST_232, FOUR("+r", d, 116)
#define LIST_248 LIST_240, FOUR("+r", d, 120)
#define LIST_256 LIST_248, FOUR("+r", d, 124)
