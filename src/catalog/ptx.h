/* The spellings of PTX instructions. */
#pragma once

/* The same for all spellings of one instruction: "^", its opcode, its types and majors in their
 * order, then its other qualifiers sorted, each followed by a dot. */
char *ts_instruction_key(const char *spelling);
