/** The verbs with which people order work on software, as parts of a regular expression. */

/** From a list with commas. */
export const oneOf = (words: string): string =>
  `(?:${words
    .trim()
    .split(/\s*,\s*/)
    .join("|")})`;

export const VERB = oneOf(`
  abort, accept, add, adjust, align, allocate, allow, analy[sz]e, annotate, announce, append, apply, approve, archive,
  ask, assert, assign, attach, audit, avoid, await, back up, backfill, backport, begin, benchmark, bisect, boost, bring,
  build, bump, cache, calculate, call, cancel, capture, carry, catch, change, check, cherry-pick, chop, clamp, clarify,
  clean, clear, clone, close, collapse, collect, combine, comment, commit, compare, compile, compress, compute,
  configure, confirm, connect, consider, consolidate, continue, convert, copy, count, cover, create, crop, cross-check,
  cut, debounce, debug, declare, decode, decouple, dedupe, deduplicate, defer, define, delete, deploy, deprecate,
  describe, design, detect, diagnose, dig, disable, discard, disconnect, display, document, double-check, downgrade,
  download, draft, drain, draw, drop, dump, edit, embed, emit, enable, encode, encrypt, enforce, ensure, escape,
  estimate, evaluate, evict, exclude, execute, expand, expire, explain, explore, export, expose, extend, extract,
  fall back, feed, fetch, figure, fill, filter, find, finish, fix, flatten, flip, flush, fold, follow, force, format,
  freeze, gather, generate, get, give, go, grab, grep, guard, halve, handle, harden, help, hide, highlight, hoist, hold,
  hook, identify, ignore, implement, import, improve, include, increase, indent, inject, inline, insert, inspect,
  install, instrument, integrate, introduce, invalidate, invert, investigate, invoke, isolate, join, jot, keep, kick,
  kill, launch, leave, lift, limit, lint, list, load, log, look, loosen, lower, make, mark, mask, measure, memoi[sz]e,
  mention, merge, migrate, minify, mirror, mock, modify, monitor, mount, move, mute, narrow, normali[sz]e, notify, omit,
  open, optimi[sz]e, outline, override, overwrite, pad, paginate, parse, paste, patch, pause, persist, pick up, pin,
  ping, plan, polish, poll, populate, port, prefer, preload, prepare, prevent, print, proceed, profile, promote,
  propose, protect, provide, prune, publish, pull, purge, push, put, quote, raise, rank, re-?run, read, rebase, reboot,
  rebuild, redact, redeploy, redirect, redo, reduce, refactor, reformat, refresh, regenerate, register, reinstall,
  reject, relax, release, reload, remember to, remind, remove, rename, render, reopen, reorder, repair, repeat,
  rephrase, replace, replay, reply, report, reproduce, require, reset, resize, resolve, restart, restore, restrict,
  restructure, resume, rethrow, retry, return, reuse, reverse, revert, review, revisit, revoke, reword, rework, rewrite,
  rip, roll, rotate, run, saniti[sz]e, save, scaffold, scan, scrap, scrub, search, select, send, separate, seriali[sz]e,
  set, ship, shorten, show, shrink, shut, silence, simplify, simulate, sketch, skip, snap, sort, speed, spell, spin,
  split, squash, start, stash, stop, strip, stub, submit, subscribe, suggest, summari[sz]e, suppress, swap, sweep,
  switch, sync, tag, take, teach, tear, tell, test, throttle, throw, tidy, tighten, toggle, trace, translate, treat,
  trim, truncate, try, tune, turn, tweak, unblock, uncomment, undo, unify, uninstall, unpin, unwrap, update, upgrade,
  upload, use, validate, verify, wait (?:for|until), walk, warn, watch, whip, widen, wipe, wire,
  work (?:out|on|through), wrap, write, zip`);

/** These open a statement as often as an order, so they count only before an object that is plainly one. */
export const VERB_OR_NOUN = oneOf(`
  answer, back, batch, block, break, bundle, cap, correct, default, diff, double, fail, file, flag, fork, forward, gate,
  group, hand, hash, index, label, link, lock, map, match, name, order, pass, place, point, post, prefix, query, queue,
  record, request, round, route, sample, scale, schedule, seed, share, shift, sign, slow, stage, stem, store, stream, surface,
  time, track, trigger, vendor, warm`);
