#include "layout/arena.h"

struct TsArena {
  GPtrArray *blocks;
  size_t bytes;
};

TsArena *ts_arena_new(void) {
  TsArena *arena = g_atomic_rc_box_new0(TsArena);
  arena->blocks = g_ptr_array_new_with_free_func(g_free);
  return arena;
}

TsArena *ts_arena_ref(TsArena *arena) { return g_atomic_rc_box_acquire(arena); }

static void clear(gpointer arena) { g_ptr_array_unref(((TsArena *)arena)->blocks); }

void ts_arena_unref(TsArena *arena) { g_atomic_rc_box_release_full(arena, clear); }

void *ts_arena_adopt(TsArena *arena, void *block) {
  g_ptr_array_add(arena->blocks, block);
  return block;
}

void *ts_arena_alloc(TsArena *arena, size_t bytes) {
  arena->bytes += bytes;
  return ts_arena_adopt(arena, g_malloc0(MAX(bytes, 1)));
}

void *ts_arena_copy(TsArena *arena, const void *data, size_t bytes) {
  void *copy = ts_arena_alloc(arena, bytes);
  return bytes ? memcpy(copy, data, bytes) : copy;
}

size_t ts_arena_bytes(const TsArena *arena) { return arena->bytes; }
