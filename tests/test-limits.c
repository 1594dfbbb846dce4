/* The command line at its limits, and in a shell that goes wrong: little memory, a full disk, a
 * closed pipe, a file in another encoding. */
#include "support.h"

#include "base/text.h"

#include <signal.h>
#include <sys/wait.h>

/* A sanitizer reserves terabytes, and is slow. */
#ifdef __SANITIZE_ADDRESS__
#define MEMORY_CAP ""
#define ONE_SECOND ""
#else
#define MEMORY_CAP "ulimit -v 2097152; "
#define ONE_SECOND "ulimit -t 1; "
#endif

/* In @script, ts is the program and `repeat N TEXT` prints a text N times. */
static Run shell(const char *script) {
  g_autofree char *folder = scratch_path(".");
  g_autofree char *whole =
      g_strconcat(MEMORY_CAP "ulimit -c 0; ts() { \"$0\" \"$@\"; }; "
                             "repeat() { yes \"$2\" | head -n $1 | tr -d '\\n'; }; ",
                  script, NULL);
  (void)signal(SIGPIPE, SIG_DFL); /* for yes */
  Run run = {0};
  ck_assert(g_spawn_sync(folder, (char *[]){"/bin/sh", "-c", whole, TS_CLI, NULL}, NULL, 0, NULL,
                         NULL, &run.out, &run.err, &run.status, NULL));
  run.status = WIFEXITED(run.status) ? WEXITSTATUS(run.status) : 128 + WTERMSIG(run.status);
  return run;
}

static void assert_answers(const char *script, const char *answer) {
  g_auto(Run) run = shell(script);
  ck_assert_msg(run.status == 0 && !*run.err, "%s: status %d: %.500s", script, run.status, run.err);
  assert_contains(run.out, answer);
}

static void assert_refuses(const char *script, const char *cause) {
  g_auto(Run) run = shell(script);
  ck_assert_msg(run.status == 2, "%s: status %d: %.500s", script, run.status, run.err);
  assert_contains(run.err, cause);
}

#define WITH_TAB(key, letter)                                                                      \
  "{ printf '{\"format\": \"tilescope-workspace\", \"version\": 1, \"tabs\": [{\"expression\": "   \
  "\"8:1\", \"" key "\": \"'; repeat $N '" letter "'; echo '\"}]}'; } | ts render - -o tab.pdf"

#define KERNEL(body)                                                                               \
  "echo \".version 8.0 .target sm_90 .address_size 64 .entry k(.param .u64 p) { " body             \
  " ret; }\" > k.ptx; ts kernel k.ptx --grid 1 --block 32 --arg A"

/* The script is run with N set to each. With no answer, the work under the limit takes too long to
 * do here. */
static const struct {
  const char *script;
  int64_t under, past;
  const char *answer, *limit;
} limits[] = {
    {"{ printf 8:1; repeat $((N - 3)) ' '; } | ts eval -", 1 << 20, (1 << 20) + 1, "8:1", "1 MiB"},
    {"{ printf 8:1; repeat $((N - 3)) ' '; } | iconv -t UTF-16 > wide; ts eval wide", 1 << 20,
     (1 << 20) + 1, "8:1", "1 MiB"},
    {"ts eval \"$(repeat $N '(')8$(repeat $N ')')\"", 64, 65, "8", "64 levels"},
    {"ts eval 0$(repeat $N +1)", 510, 511, "510", "510 operations"},
    {"ts eval \"size(($(repeat $N 1,)7):($(repeat $N 0,)1))\"", 4094, 4095, "7", "4096 modes"},
    {"ts eval \"cosize($N:2305843009213693952)\"", 4, 5, "6917529027641081857", "64 bits"},
    {"ts compare $N:1 $N:1", 1 << 26, (1 << 26) + 1, "all 67108864 elements", "2^26"},
    {"ts table $N:1", 0, (1 << 26) + 1, NULL, "2^26"},
    {"ts dump \"($N,1):(1,1)\"", 0, (1 << 26) + 1, NULL, "2^26"},
    {"ts dump \"(2,1):($N,1)\"", 0, 1 << 26, NULL, "2^26"},
    {"ts identify $N:1", 0, (1 << 26) + 1, NULL, "2^26"},
    {"ts where 8:1 \"3$(repeat $N ' ')\"", 4000, 4096, "Offset", "4096 bytes"},
    {"ts where $N:1 --bank 3", 0, (1 << 26) + 1, NULL, "2^26"},
    {"ts eval \"(i:$N) -> i\"", 0, (1 << 26) + 1, NULL, "2^26"},
    {"ts where $N:1 _ --limit 9999999", 0, (1 << 20) + 1, NULL, "2^20"},
    {"ts eval \"(i:$N) -> i$(repeat 16 ^i)\"", 0, (INT64_C(1) << 31) / 33 + 1, NULL,
     "2^31 operations"},
    {"ts eval \"a = (i:8) -> i; (i:$N) -> i$(repeat 16 ^i)\"", 0, (INT64_C(1) << 31) / 33, NULL,
     "together"},
    {"ts fix \"($N,64):(64,1)\" --dtype f16 --op ldmatrix.x4", 8192, 8200, "Sw<3,3,3>", "1 MiB"},
    {"ts render \"($N,1024):(1024,1)\" --cell 16 -o big.png", 0, 1024, NULL, "2^28 pixels"},
    {"ts render \"(1,$N):(1,1)\" --cell 16 -o big.png", 0, 65536, NULL, "2^20 along a side"},
    {"ts render \"($N,2048):(2048,1)\" --cell 32 -o big.svg", 0, 2049, NULL, "2^22"},
    {"ts render \"($N,1024):(1024,1)\" --cell 32 -o big.pdf", 0, 1025, NULL, "2^20 for PDF"},
    {"{ printf '{\"x\":['; repeat $N 1,; echo 1]}; } | ts trace -", 0, 1 << 20, NULL, "2^20 JSON"},
    {WITH_TAB("caption", "a"), 0, (1 << 20) + 1, NULL, "1 MiB"},
    {WITH_TAB("highlight", ";"), 1 << 20, (1 << 20) + 1, "", "1 MiB"},
    {"printf '{\"format\": \"tilescope-lesson\", \"version\": 1, \"title\": \"T\", \"summary\": "
     "\"S\", \"steps\": [{\"title\": \"T\", \"text\": \"{count _,0}\", \"show\": {\"expression\": "
     "\"(%d,2):(2,1)\"}, \"question\": {\"answer\": \"_,0\", \"hint\": \"H\", \"explanation\": "
     "\"E\"}}]}' $N | ts learn -",
     4096, 4097, "\n4096\n", "4096 cells"},
    {KERNEL("") " --tensor A=u8:$N", 1 << 29, (1 << 29) + 1, "1 CTA", "2^29"},
    {KERNEL("") " --tensor A=u8:$((N - 1)):random --tensor B=u8:1", 0, (1 << 29) + 1, NULL, "2^29"},
    {KERNEL("") " --tensor A=u8:1 --shared $N", 227 << 10, (227 << 10) + 1, "1 CTA", "232448"},
    {KERNEL(".local .b8 x[$N]; st.local.u8 [x], 1;") " --tensor A=u8:1", 1 << 16, (1 << 16) + 1,
     "1 CTA", "65536 bytes"},
    {KERNEL("L: bra L;") " --tensor A=u8:1 --max-steps $N", 0, 1000, NULL, "endless loop"},
    {"truncate -s $N big.log; ts scan big.log", 0, (256 << 20) + 1, NULL, "256 MiB"},
    {"truncate -s $N big.json; ts trace big.json", 0, (64 << 20) + 1, NULL, "64 MiB"},
};

START_TEST(a_limit_is_reached_and_then_named) {
  g_autofree char *under =
      g_strdup_printf("N=%" PRId64 "; %s", limits[_i].under, limits[_i].script);
  g_autofree char *past =
      g_strdup_printf(ONE_SECOND "N=%" PRId64 "; %s", limits[_i].past, limits[_i].script);
  if (limits[_i].answer)
    assert_answers(under, limits[_i].answer);
  assert_refuses(past, limits[_i].limit);
}
END_TEST

START_TEST(a_long_spelling_is_refused_at_once) {
  assert_refuses(ONE_SECOND "{ printf mma; repeat 200000 .f16; } | ts eval -",
                 "unknown instruction");
}
END_TEST

START_TEST(a_long_list_is_not_held_in_memory) {
  if (*MEMORY_CAP)
    assert_answers("ulimit -v 150000; ts where 150000:1 _ --limit 9999999 | tail -n 1; "
                   "ts where 150000:1 _ --limit 9999999 --json | tail -c 99",
                   "\"count\":150000");
}
END_TEST

START_TEST(an_inverse_that_memory_cannot_hold_is_refused) {
  if (*MEMORY_CAP)
    assert_refuses("ulimit -v 800000; ts identify '(8192,8192):(1009,100003)'", "enough memory");
}
END_TEST

START_TEST(an_endless_pipe_is_refused_in_little_more_than_the_limit) {
  if (*MEMORY_CAP)
    assert_refuses("ulimit -v 400000; ts scan - < /dev/zero", "256 MiB");
}
END_TEST

static const char *const hungry[] = {
    "kernel example:wgmma --all --save C=out.png",
    "gemm --simulate --arch sm80 --m 16 --n 8 --k 16 -o out.png",
    "render '(8,8):(8,1)' -o out.png",
};

/* Between the least that loads the program and enough, one allocation after another fails. */
START_TEST(any_cap_gives_the_answer_or_a_clear_error) {
  g_autofree char *script = g_strdup_printf(
      "export XDG_CACHE_HOME=\"$PWD/cache\"; job() { rm -f out.png; ts %s > said; }; job; "
      "status=$?; mv out.png whole; "
      "for cap in $(seq 20000 1000 50000; seq 60000 20000 160000) 999999; do "
      "  (ulimit -v $cap; ts --version) > said 2>&1 || continue; "
      "  (ulimit -v $cap; job) 2> cause; "
      "  if [ $? = $status ] && cmp -s whole out.png; then echo same; "
      "  elif grep -q 'cli: .*\\(not enough\\|no\\) memory' cause && ! [ -e out.png* ]; "
      "  then echo refused; else echo wrong at $cap >&2; cat cause >&2; fi; "
      "done | sort -u",
      hungry[_i]);
  if (*MEMORY_CAP)
    assert_answers(script, "refused\nsame\n");
}
END_TEST

/* Or fontconfig may save there, for every program, that there are no fonts. */
START_TEST(the_cache_of_fonts_is_not_written_when_memory_is_short) {
  if (*MEMORY_CAP)
    assert_answers("export XDG_CACHE_HOME=\"$PWD/fresh\"; "
                   "(ulimit -v 70000; ts render 8:1 -o f.png) 2>&1; "
                   "test ! -e fresh && ts render 8:1 -o f.png && test -e fresh",
                   "not enough memory");
}
END_TEST

/* A thread's stack is as large as this limit, so none can start. */
START_TEST(work_is_done_with_no_threads) {
  if (!*MEMORY_CAP)
    return;
  assert_answers("job() { ts kernel example:wgmma --all --json --save C=c.bin; cksum < c.bin; "
                 "ts scan long.log; }; { repeat 1100000 ' '; echo '(2,3):(3,1)'; } > long.log; "
                 "job > a; ulimit -s 3000000; job | cmp a - && tail -n 1 a",
                 "(2,3):(3,1)");
}
END_TEST

/* Both kinds of table, against a count of every element. */
START_TEST(an_inverse_lists_every_owner) {
  g_autofree char *text = g_strdup_printf("(i:600) -> (i*i %% 257 - 99) * %d", _i ? 1000003 : 1);
  g_autoptr(TsDocument) document = open_text(text, NULL);
  TsMapping *mapping = document->parts[0].mapping;
  ck_assert(ts_mapping_prepare_inverse(mapping, document->arena, NULL));
  for (int64_t square = 0; square < 257; square++) {
    int64_t owners[8], count = 0, target = (square - 99) * (_i ? 1000003 : 1);
    int found = ts_mapping_list_owners(mapping, ts_mapping_locate(mapping, target), 8, owners);
    for (int64_t i = 0; i < 600; i++)
      if (i * i % 257 == square)
        ck_assert(count < found && owners[count++] == i);
    ck_assert_int_eq(found, count);
  }
}
END_TEST

static const struct {
  const char *command, *file;
} writers[] = {
    {"render '(32,64):(64,1)'", "kept.png"},      {"render '(32,64):(64,1)'", "kept.svg"},
    {"render '(32,64):(64,1)'", "kept.pdf"},      {"render '(32,64):(64,1)'", "kept.tex"},
    {"gemm --arch sm80 --simulate", "kept.json"},
};

/* Past the limit on a file's size a write fails as on a full disk. */
START_TEST(a_failed_write_keeps_the_old_file) {
  const char *file = writers[_i].file, *command = writers[_i].command;
  g_autofree char *full =
      g_strdup_printf("echo old > %s; ulimit -f 4; ts %s -o %s", file, command, file);
  assert_refuses(full, "File too large");
  g_autofree char *alone = g_strdup_printf("echo \"[$(cat %s*)]\" %s*", file, file);
  g_autofree char *expected = g_strdup_printf("[old] %s\n", file);
  assert_answers(alone, expected);
}
END_TEST

START_TEST(a_read_only_file_is_refused) {
  g_autofree char *script =
      g_strdup_printf("f=locked-%s; echo old > $f; chmod 444 $f; ts %s -o $f 2>&1; "
                      "echo \"$? [$(cat $f*)]\"",
                      writers[_i].file, writers[_i].command);
  assert_answers(script, "it is read-only\n2 [old]");
}
END_TEST

/* However long the first writer is given, it must not end by itself. */
START_TEST(a_fifo_waits_for_its_reader) {
  const char *command = writers[_i].command;
  g_autofree char *script = g_strdup_printf(
      "f=fifo-%s; mkfifo $f; timeout 1 \"$0\" %s -o $f; echo $?; ts %s -o $f > /dev/null & "
      "test $(wc -c < $f) -gt 1000 && wait $! && test -p $f && echo read",
      writers[_i].file, command, command);
  assert_answers(script, "124\nread");
}
END_TEST

START_TEST(a_link_is_written_through) {
  assert_answers("mkdir in; ln -s new.svg in/link.svg; ts render 8:1 -o in/link.svg; "
                 "ts render 9:1 -o in/link.svg; test -L in/link.svg && grep title in/new.svg",
                 "9:1");
  assert_refuses("ln -s loop.svg loop.svg; ts render 8:1 -o loop.svg", "symbolic links");
}
END_TEST

START_TEST(a_private_file_stays_private) {
  assert_answers("touch own.svg; chmod 600 own.svg; ts render 8:1 -o own.svg; ls -l own.svg",
                 "-rw-------");
}
END_TEST

static const char *const printers[] = {"table '(512,512):(512,1)'", "dump '(512,512):(512,1)'",
                                       "list --all --json", "instructions"};

START_TEST(a_closed_pipe_is_quiet_and_a_full_disk_is_not) {
  g_autofree char *closed =
      g_strdup_printf("trap '' PIPE; ts %s | head -c 5 | wc -c", printers[_i]);
  g_autofree char *full = g_strdup_printf("ts %s > /dev/full", printers[_i]);
  assert_answers(closed, "5");
  assert_refuses(full, "No space left");
  g_autofree char *limited = g_strdup_printf("ulimit -f 4; ts %s > out.txt", printers[_i]);
  assert_refuses(limited, "File too large");
}
END_TEST

START_TEST(a_file_stands_for_its_text) {
  assert_answers("echo '(2,3):(3,1)' > l.txt; ts table l.txt --json", "[0,3,1,4,2,5]");
  assert_answers("ts compare l.txt ./l.txt", "Equal");
  assert_answers("echo 2:1 > 3:1; ts eval 3:1", "3:1");
  assert_answers("echo 'coalesce((2,3):(1,2))' > s.txt; ts eval s.txt --steps", "1. ");
  assert_refuses("printf '\\n(2,3x):(3,1)' > bad.txt; ts table bad.txt", "bad.txt: line 2");
}
END_TEST

static const char *const encoders[] = {
    "{ printf '\\357\\273\\277'; cat; }",
    "{ printf '\\377\\376'; iconv -f UTF-8 -t UTF-16LE; }",
    "{ printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE; }",
    "iconv -f UTF-8 -t UTF-16LE",
    "iconv -f UTF-8 -t UTF-16BE",
};

START_TEST(an_encoding_reads_like_clean_text) {
  g_autofree char *script = g_strdup_printf(
      "printf '(2,3):(3,1) // 布局 😀\\r\\n' | %s > e.txt; ts eval e.txt; ts eval - < e.txt",
      encoders[_i]);
  assert_answers(script, "(2,3):(3,1)\n(2,3):(3,1)\n");
}
END_TEST

#define TRACE "'" TS_SOURCE_DIR "/data/traces/h100-wgmma-f16.json'"
#define LESSON "'" TS_SOURCE_DIR "/data/lessons/06-banks.json'"
#define WORKSPACE "'" TS_SOURCE_DIR "/tests/cases/version-1.tilescope'"

static const struct {
  const char *file, *command;
} saved_files[] = {
    {TRACE, "ts trace $F"},
    {TRACE, "ts identify $F --operand A.shared"},
    {TRACE, "ts render $F -o f.svg && cksum < f.svg"},
    {TRACE, "ts render $F --stage path --step 2 -o f.svg && cksum < f.svg"},
    {WORKSPACE, "ts render $F --tab 1 -o f.svg && cksum < f.svg"},
    {LESSON, "ts learn $F"},
};

/* PowerShell's > writes UTF-16. */
START_TEST(a_saved_file_comes_from_a_pipe_and_as_utf16) {
  g_autofree char *script =
      g_strdup_printf("set -e; use() { F=$1; %s; }; cp %s clean; iconv -f UTF-8 -t UTF-16 clean > "
                      "wide; use clean > a; "
                      "use wide | cmp a -; cat wide | use - | cmp a -; cat clean | use /dev/stdin "
                      "| cmp a -; test -s a; echo same",
                      saved_files[_i].command, saved_files[_i].file);
  assert_answers(script, "same");
}
END_TEST

START_TEST(a_saved_file_is_no_log) {
  assert_refuses("ts table - < " WORKSPACE, "standard input is a workspace");
  assert_refuses("ts eval " LESSON, "is a lesson");
  assert_refuses("ts eval - --steps < " TRACE, "For a trace");
  assert_answers("echo '{\"sA\": \"(2,3):(3,1)\"}' > run.log; ts identify run.log", "(2,3):(3,1)");
}
END_TEST

#define HEAD "\n{\"format\": \"tilescope-workspace\", \"version\": 1,\n"

static const char *const slips[][2] = {
    {HEAD "\"tabs\": [{},]\n}", "line 3 is not valid JSON"},
    {HEAD "\"tabs\": [{},\n{} {}]\n}", "line 4 is not valid JSON"},
    {HEAD "\"tabs\": [{}]\n// the end\n}", "line 4 is not valid JSON"},
    {HEAD "\"tabs\": [{\"caption\": \"a \" b\"}\n,{}]}\n", "line 3 is not valid JSON"},
    {HEAD "\"tabs\": [{\"expression\": \"8:1\\u00006\"}]}", "line 3 is not valid JSON"},
    {HEAD "\"tabs\": [{\"expression\": \"8:1\\0006\"}]}", "line 3 is not valid JSON"},
    {HEAD "\"tabs\": [{\"caption\": \"caf\xe9\"}]}", "line 3 is not UTF-8"},
    {HEAD "\"tabs\": [{\"b\": \"\"}, {\"b\": \"\",\n\"b\": \"\"}]}",
     "line 4 gives \"b\" a second time"},
    {HEAD "\"tabs\": [{}]}" HEAD "\"tabs\": [{}]}", "other text follows its JSON, on line 4"},
    {"Welcome to gpu01" HEAD "\"tabs\": [{}]}", "other text comes before its JSON"},
};

START_TEST(a_slip_in_json_is_named_and_never_half_read) {
  g_autofree char *path = scratch_path("slip.tilescope");
  ck_assert(g_file_set_contents(path, slips[_i][0], -1, NULL));
  assert_refuses("ts render slip.tilescope -o slip.pdf", slips[_i][1]);
}
END_TEST

START_TEST(damaged_utf16_is_never_half_read) {
  assert_refuses("printf '\\377\\3768\\0:\\0001\\0\\0\\0006\\0' | ts eval -", "not valid UTF-16");
  assert_refuses("printf '\\377\\3768\\0:\\0001\\0006' | ts eval -", "not valid UTF-16");
}
END_TEST

START_TEST(columns_are_those_of_a_terminal) {
  ck_assert_int_eq(ts_text_columns("8 × 64"), 6);
  ck_assert_int_eq(ts_text_columns("16 字节块"), 9);
  ck_assert_int_eq(ts_text_columns("e\u0301"), 1);
}
END_TEST

static void add_tests(TCase *tests) {
  add_table_test(tests, a_limit_is_reached_and_then_named, limits);
  tcase_add_test(tests, a_long_spelling_is_refused_at_once);
  tcase_add_test(tests, a_long_list_is_not_held_in_memory);
  tcase_add_test(tests, an_inverse_that_memory_cannot_hold_is_refused);
  tcase_add_test(tests, an_endless_pipe_is_refused_in_little_more_than_the_limit);
  add_table_test(tests, any_cap_gives_the_answer_or_a_clear_error, hungry);
  tcase_add_test(tests, the_cache_of_fonts_is_not_written_when_memory_is_short);
  tcase_add_test(tests, work_is_done_with_no_threads);
  tcase_add_loop_test(tests, an_inverse_lists_every_owner, 0, 2);
  add_table_test(tests, a_failed_write_keeps_the_old_file, writers);
  add_table_test(tests, a_read_only_file_is_refused, writers);
  add_table_test(tests, a_fifo_waits_for_its_reader, writers);
  tcase_add_test(tests, a_link_is_written_through);
  tcase_add_test(tests, a_private_file_stays_private);
  add_table_test(tests, a_closed_pipe_is_quiet_and_a_full_disk_is_not, printers);
  tcase_add_test(tests, a_file_stands_for_its_text);
  add_table_test(tests, an_encoding_reads_like_clean_text, encoders);
  add_table_test(tests, a_saved_file_comes_from_a_pipe_and_as_utf16, saved_files);
  tcase_add_test(tests, a_saved_file_is_no_log);
  add_table_test(tests, a_slip_in_json_is_named_and_never_half_read, slips);
  tcase_add_test(tests, damaged_utf16_is_never_half_read);
  tcase_add_test(tests, columns_are_those_of_a_terminal);
}

int main(void) { return run_tests("limits", add_tests); }
