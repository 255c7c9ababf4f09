/** The sixth reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_6: RetrievalReserve = {
  shapes: {
    path: "third_party/<a>/<b>_<c>.bzl\n cmake/<a>/Find<B><C>.cmake\n build-logic/<a>/<b>-<c>.gradle.kts",
    symbol: "<A><B><C>Plugin\n :<a>:<b>:<v><C>\n <a>_<b>_<c>_t",
    error:
      "ImportError: cannot import name '<a>_<b>' from '<c>'\n No rule to make target '<a>-<b>', needed by '<c>'\n will not <v> <a> because <b> depends on <c>",
    value: "//<a>/<b>:<c>\n <a>-<b>[<c>]==3.1\n Add a <a> to the <b> <c> first",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "The version is hard-coded in `<it>`."],
        ["user", "My last rebase mangled <it> somehow."],
        ["tool-result", "  inflating: <it>"],
      ],
      bare: "<it>",
      questions: ["what did we need <it> for?", "dig up what was said about `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "The extra dependency comes in through <it>."],
        ["user", "Autocomplete can't find `<it>` on my machine."],
        ["tool-result", "<file>:<line>: note: <it> was first declared here"],
      ],
      bare: "<it>",
      questions: ["has <it> given us trouble before?", "our last conversation about `<it>`"],
    },
    error: {
      mentions: [
        ["user", "A clean checkout gets as far as `<it>` and stops."],
        ["tool-result", "step <n> did not complete\n> <it>"],
      ],
      bare: "<it>",
      questions: ['did we get to the bottom of "<it>"?', "the nightly died with <it>"],
    },
    commit: {
      mentions: [
        ["assistant", "The published package was built from <it>."],
        ["tool-result", "Submodule path 'vendor/<noun>': checked out '<it>'"],
      ],
      bare: "<it>",
      questions: ["how is <it> involved?", "what have we got on `<it>`"],
    },
    value: {
      mentions: [
        ["assistant", 'The generated manifest ends up with "<it>" in it.'],
        ["tool-result", '-- Setting <var> to "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['where have I seen "<it>"?', "track down `<it>` for me"],
    },
  },
  episodes: `
    decision
    Is it time to move <it> over to Bazel?
    Make is enough for <it>: a full compile takes two minutes, and Bazel would need someone to look after its rules. | I'd keep the Makefile of <it>, because half its code generators have no Bazel rules and we'd have to write them.
    Why didn't <it> move to Bazel? | What was the reason for staying with Make in <it>? | How did the debate about a new build tool for <it> end?
    The Makefile of <it> has a help target now. | I moved the editor settings of <it> to the top directory.

    decision
    Static or dynamic linking for <it>?
    Link <it> statically, since customers run it on distributions whose glibc is years older than ours. | A static binary for <it>: the hosts that it lands on have no package manager to supply shared libraries.
    Why is <it> linked statically? | What put us off shared libraries for <it>? | Which kind of linking did we choose for <it>, and why?
    The static analyser has nothing to say about <it>. | I linked the tutorial from the front page of <it>.

    decision
    Should we vendor the dependencies of <it>?
    Yes, check the dependencies of <it> into the tree, because its releases are built on a machine with no network. | Vendoring is right for <it>: an author once withdrew a package, and we couldn't ship for two days.
    Why do we vendor the dependencies of <it>? | What's the reason third-party code is checked into <it>? | What convinced us to keep copies of the packages that <it> uses?
    I corrected the name of a vendor in the docs of <it>. | The dependency graph of <it> is in the wiki.

    incident
    The wheel of <it> installs fine but crashes on startup.
    The templates of <it> weren't declared as package data, so the wheel shipped without them and it crashed looking for one. | A new folder in <it> had no __init__.py, so it was left out of the wheel and the first import failed.
    Why did the wheel of <it> crash on startup? | What was missing from the published package of <it>? | How come <it> broke once it was installed?
    The startup banner of <it> is shorter. | Mouse wheel scrolling works in the docs of <it>.

    incident
    I change one line in <it> and everything recompiles.
    A generated header in <it> carries the current time, and as every file includes it, they all recompile on each run. | The compiler flags of <it> came out of a set in random order, so each run looked like a new configuration and rebuilt the lot.
    Why did <it> recompile everything each time? | What broke incremental builds in <it>? | What made a tiny edit trigger a full rebuild of <it>?
    I wrapped one long line in the changelog of <it>. | The compiler version of <it> is printed in the build log.

    incident
    The bundle of <it> has tripled since last week.
    One import from the root of the icon package defeated tree shaking, and the bundle of <it> took in all four thousand icons. | Two plugins of <it> wanted different versions of the charting library, so the bundle grew by two more copies.
    Why did the bundle of <it> triple? | What bloated the JavaScript that <it> ships? | Where did the jump in bundle size of <it> come from?
    I gave the bundle script of <it> a clearer name. | The font size in last week's slides on <it> is larger now.

    setting
    Compiling <it> on every core makes the runner swap.
    I limited the build of <it> to <few> parallel jobs, and the runner no longer swaps. | Now <it> compiles <few> files at a time, the most that fits in the runner's memory.
    How many parallel jobs does the build of <it> use? | What did we limit compile concurrency to in <it>? | How many files of <it> get compiled at once?
    The runner of <it> has a new label. | I swapped two jobs around in the pipeline diagram of <it>.

    setting
    What test coverage should CI insist on for <it>?
    CI now rejects a change to <it> if line coverage drops below <some> percent. | I put the coverage floor of <it> at <some> percent, just under where it stands today.
    What's the minimum coverage for <it>? | Below what percentage does the coverage check of <it> fail? | How much of <it> has to be covered by tests?
    The coverage report of <it> opens in the browser now. | I escaped a percent sign in a test of <it>.

    procedure
    A library that <it> uses has a bug, and upstream won't release for months.
    Edit the installed library, run patch-package, and commit the patch to <it> with a link to the upstream issue. | Fork the library, put the fix on top of its last tag, then point <it> at that commit with an override.
    How do we patch a third-party library in <it>? | What are the steps when <it> can't wait for an upstream fix? | How did we work around an unfixed library bug in <it>?
    The patch number of <it> shows in the footer. | I reworded the bug report template of <it>.

    procedure
    Macs refuse to open the installer of <it>.
    Sign the installer of <it> with the Developer ID, submit it for notarisation, and staple the ticket before uploading. | To get <it> past Gatekeeper, codesign the inner binaries first and the installer last, then send it to Apple's notary service.
    How do we notarise the installer of <it>? | What's the routine for signing <it> for macOS? | What does it take to make Macs trust <it>?
    The installer of <it> has a new background image. | I added the macOS clutter files to the ignore list of <it>.

    instruction
    The pre-commit hook of <it> is slow. May I bypass it?
    No. Always let the hooks of <it> run, however long they take; they're our only scan for secrets. | Never commit to <it> with --no-verify. If a hook gets in your way, stop and let me know.
    Is it okay to bypass the commit hooks of <it>? | What did I tell you about the git hooks in <it>? | What's my rule on skipping pre-commit checks in <it>?
    I renamed a React hook in <it>. | The commit template of <it> has one line fewer.

    instruction
    Can I raise the minimum Java version of <it>?
    Don't. Two banks embed <it> on Java 11, so it has to keep compiling for that. | Keep <it> on Java 17 as its minimum; we've promised that runtime to customers for three more years.
    Which Java version must <it> keep supporting? | What did I say about requiring a newer JDK for <it>? | May <it> depend on the latest Java release?
    I reindented the Java example in the guide of <it>. | The minimum width of a dialog in <it> is fixed.`,
  turns: {
    "with-mark": `Which target produces <file>? | Does the <noun> end up in the tarball? | Strange. Why is <fn> missing from the typings?
      Was <var> set during the build? | with the older compiler too? | How big is the image after that?¶Compressed, ideally. | Shouldn't the linter have caught this?`,
    "without-mark": `which package provides <fn> | why is <file> in the output folder | is the toolchain pinned anywhere | how long does a cold build take
      does the <noun> get minified too | what pulls in that old parser | have you tried the release profile`,
    imperative: `Move <fn> behind a feature flag. | Please regenerate the lockfile. | strip the <noun> fixtures from the package | Build it for ARM as well.
      Once that passes, publish the beta. | Don't upgrade the bundler yet. | Add <file> to the ignore list. | List the outdated packages.`,
    polite:
      "Could you pin the base image? | can you export <fn> from the entry point | Would you run the formatter over <file>?",
    correction: `No, the workspace root. | That's wrong, <file> is checked in. | I meant the peer dependency. | Actually, it's built with Clang, not GCC.
      Correction: only the Windows job is red. | no, I said the minor version | That's not correct, <fn> is a macro. | Sorry, I meant the debug build.`,
    "by-user": `We decided to publish only ES modules. | Let's go with Ninja. | Decision: the <noun> ships as a separate package.
      We agreed to stop building for 32-bit. | I've decided to commit the generated types. | We settled on calendar versioning.`,
    "by-assistant":
      "I decided to generate <file> at build time. | I chose esbuild, because it needs no extra plugins here.",
    answer: `The codegen target writes it. | No, the <noun> is left out of the tarball. | Close to <n> minutes from cold. | The docs theme pulls it in.
      It was missing because <fn> is marked internal. | The lockfile is regenerated. Should I commit it too?`,
    remark:
      "splendid | That's a relief. | My fans are going full blast. | Standup ran long today. | Tidier than I expected. | The new laptop arrived. | Oof.",
    code: "The Makefile had `CC ?= gcc` at the top. | The scaffolder printed:¶```¶Use TypeScript? please choose¶``` | The badge pointed at https://example.net/status.svg?job=<noun> back then.",
    "tool-call": `{"command":"make -n <noun>; echo $?"} | {"summary":"No, we agreed to pin it. Please rebuild."}`,
    "tool-result":
      "Install the missing packages? [y/n] | configure: error: please install pkg-config | <sha> No, we decided to unpin the <noun>",
  },
  paraphrases: {
    "without-mark":
      "I can't tell which step writes <file>. | still trying to figure out if the <noun> gets bundled | It's a mystery to me why that links at all.",
    imperative:
      "<file> really needs a licence header. | A clean target would come in handy. | Those unused packages should come out before you push.",
    correction:
      "You bumped the wrong package. | Dev dependency, not runtime. | That's the host compiler, and I was talking about the cross one.",
    "by-user": "Meson gets the job. | Done deliberating, Yarn stays. | The verdict is one package per plugin.",
  },
  scenes: {
    "fork-of-fork-with-its-own": ({ match, gold, others, session }) => {
      match("root");
      others("middle", { parentSession: session("root") });
      gold("middle");
      match("root");
      others("leaf", { parentSession: session("middle") });
      match("middle");
      return { session: "leaf" };
    },
  },
  findings: [
    {
      tag: "gradle-task",
      passage: "> Task :<who>:<what>:processResources FAILED\n  Entry messages-<n>.properties is a duplicate",
      queries: [":<who>:<what>:processResources", "Why did the resources task of <who> <what> fail?"],
    },
    {
      tag: "package-overwrite",
      passage:
        "dpkg: error processing archive <who>-<what>-tools_1.<n>_amd64.deb\n  trying to overwrite '/usr/bin/report'",
      queries: ["<who>-<what>-tools", "Which file did the <who> <what> tools package try to overwrite?"],
    },
    {
      tag: "bundle-size",
      passage: "dist/assets/<who>.<what>.chunk.js  <line> kB\n  exceeds the size budget by <n> kB after minification",
      queries: ["<who>.<what>.chunk.js", "How far over budget is the <who> <what> chunk?"],
    },
    {
      tag: "module-checksum",
      passage: "verifying example.test/<who>/<what>@v1.<n>.0: checksum mismatch\n  downloaded: h1:<sha>",
      queries: ["example.test/<who>/<what>", "Which version of <who> <what> had a checksum mismatch?"],
    },
  ],
};
