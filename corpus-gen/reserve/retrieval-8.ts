/** The eighth reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_8: RetrievalReserve = {
  shapes: {
    path: "locales/pt-BR/<a>/<b>-<c>.ftl\n res/layout/<a>_<b>_<c>.xml\n pages/<a>/[<b>]/<c>.vue",
    symbol: "<A><B><C>ViewModel\n R.string.<a>_<b>_<c>\n <a>-<b>__<c>--active",
    error:
      "MissingPluginException: no <a> handler for <b> on channel <c>\n [intl] <a>.<b> has no plural form for <c>\n not allowed to <v> <a> from a background <b> <c>",
    value: "myapp://<a>/<b>/<c>\n /topics/<a>-<b>-<c>\n Tap the <a> to see your <b> <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "The truncated label is defined in `<it>`."],
        ["user", "Hot reload ignores my edits to <it> for some reason."],
        ["tool-result", "inflating: <it>"],
      ],
      bare: "<it>",
      questions: ["what was the issue with <it> again?", "last time we edited `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "Only the tablet layout refers to <it> now."],
        ["user", "The release build strips out `<it>`."],
        ["tool-result", "lint: <it> breaks the naming rule at <file>:<line>"],
      ],
      bare: "<it>",
      questions: ["what did you find out about <it>?", "dig up our notes about `<it>`"],
    },
    error: {
      mentions: [
        ["user", "A beta tester gets `<it>` right after the splash screen."],
        ["tool-result", "E/app (<line>): <it>"],
      ],
      bare: "<it>",
      questions: ['did we ever get to the bottom of "<it>"?', "the simulator shows <it>"],
    },
    commit: {
      mentions: [
        ["assistant", "The build that testers have was cut from <it>."],
        ["tool-result", "Preview deployed for <it> in <n>s"],
      ],
      bare: "<it>",
      questions: ["what did we say about <it>?", "which work does `<it>` belong to"],
    },
    value: {
      mentions: [
        ["assistant", 'The Android client sends "<it>" in that field.'],
        ["tool-result", 'remote config: <var> resolved to "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['what was "<it>" meant for?', "the conversation that had `<it>` in it"],
    },
  },
  episodes: `
    decision
    Should <it> reach people by SMS or by push?
    SMS for <it>: barely a third of its recipients have the app, so push would miss most of them. | Text messages suit <it> better than push, because they still arrive where there is no mobile data.
    Why does <it> send SMS rather than push? | What counted against push notifications for <it>? | Which channel did we choose for reaching people from <it>?
    I added a hook that lints <it> before each push. | The SMS stub in the tests of <it> has a shorter name.

    decision
    Would machine translation be good enough for <it>?
    Human translators for <it>: in the trial the machine got our trade terms wrong in one string out of five. | No machine translation in <it>, since some of its text is legally binding and a person has to vouch for it.
    Why don't we use machine translation in <it>? | What made us pay human translators for <it>? | Where did we land on translating <it> automatically?
    I sorted the translation files of <it> by key. | The state machine of <it> has a diagram now.

    decision
    Cookie or local storage for the session token of <it>?
    An HttpOnly cookie for <it>, because any injected script could read a token out of local storage. | The session of <it> goes in a cookie: local storage is tied to one origin, and sign-in has to span three subdomains.
    Why does <it> keep the session in a cookie? | What ruled out local storage for the token of <it>? | Where did we decide the browser should hold the login for <it>?
    The cookie banner of <it> lines up with the footer. | I renamed a local variable in the storage module of <it>.

    incident
    Nobody with an iPhone gets pushes from <it> any more.
    Production was pointing <it> at Apple's sandbox gateway, which refused every push to a real iPhone. | A library upgrade dropped the topic header from the pushes of <it>, so APNs turned them all away and iOS got nothing.
    Why did iPhones stop getting pushes from <it>? | What broke the iOS notifications of <it>? | How come alerts from <it> never reached Apple devices?
    The iPhone frame in the mockups of <it> is the current model. | I fixed the indentation in the notifications module of <it>.

    incident
    Since the deploy <it> is just a white page for some people.
    The service worker of <it> kept an old index that named scripts we had deleted, so returning visitors got a blank page. | Ad blockers stopped a chunk of <it> called tracking.js, and without it nothing mounted and the page stayed white.
    Why did <it> show a blank page? | What was behind the white screen in <it>? | What kept <it> from rendering for some visitors?
    I removed some blank lines from the templates of <it>. | The print view of <it> has a white background.

    incident
    We have crash reports for <it>, and they all come from Turkey.
    Under a Turkish locale <it> lowercases ID with a dotless i, so the key lookup returned null and it crashed. | The Turkish greeting of <it> had one placeholder more than the English, and the formatter crashed on it.
    Why did <it> crash for Turkish users? | What made <it> fall over only in Turkey? | What was the locale bug that brought down <it>?
    The crash reporter of <it> is on its latest patch release. | I added the Turkish flag to the icon set of <it>.

    setting
    People get a separate ping from <it> for every little change.
    Now <it> gathers notifications for <some> minutes and sends them as one digest. | I set the digest window of <it> to <some> minutes, so a burst of changes makes a single notification.
    How long does <it> collect notifications before sending them? | What digest window did we set for <it>? | Over how many minutes does <it> group its pings?
    The digest email of <it> has the new logo. | I closed a stray popup window in the demo of <it>.

    setting
    The JavaScript of <it> grows with every release.
    The build of <it> now fails once the main bundle passes <many> kB gzipped. | I gave <it> a bundle budget of <many> kilobytes of JavaScript, and CI enforces it.
    What's the bundle size limit of <it>? | How much JavaScript may <it> ship? | At what size does the bundle of <it> fail the build?
    The bundle analyser of <it> no longer opens a tab. | I evened out the font size in the footer of <it>.

    procedure
    The next iOS version of <it> is ready to go out.
    Raise the build number of <it>, upload the archive to TestFlight, and submit it for App Store review with a demo login. | Run the release lane of <it>, fill in the App Store notes, and once Apple approves, start the phased rollout.
    How do we get <it> into the App Store? | What are the steps for an iOS release of <it>? | What's the routine for submitting <it> to Apple?
    The App Store badge on the site of <it> is an SVG now. | I dealt with two review comments on <it>.

    procedure
    I want to try my local copy of <it> on a real phone.
    Plug the phone in, allow USB debugging, reverse the dev port with adb, and open <it> at localhost. | Bind the dev server of <it> to your wifi address, trust the local certificate on the phone, then scan the QR code.
    How do I open my local <it> on a phone? | What were the steps for trying <it> on a real device? | How can a handset reach the dev server of <it>?
    The sample phone numbers of <it> are no longer real ones. | I sorted the device list in the docs of <it>.

    instruction
    Shall I have <it> ask for notification permission on first launch?
    No. Never let <it> ask for notification permission until the user has switched on an alert themselves. | Not at launch; <it> may only show the permission prompt after someone taps Notify me.
    When may <it> ask for notification permission? | What was my rule about the permission prompt in <it>? | Can <it> request push access as soon as it opens?
    I fixed the file permissions on a script of <it>. | The launch screen of <it> uses the vector logo.

    instruction
    Should the German text of <it> say du or Sie?
    Always Sie in the German of <it>; our customers there expect to be addressed formally. | Keep <it> formal in every language that makes the distinction: Sie in German, vous in French.
    How should <it> address German users? | Did I want formal or informal language in <it>? | What did I tell you about du and Sie in <it>?
    I removed an unused German string from <it>. | The address form of <it> has a wider postcode field.`,
  turns: {
    "with-mark": `Why does <fn> fire again on rotation? | Is the <noun> kept when the app is killed? | Hang on. Which locale wins if both are set?
      Does <file> end up in the bundle? | in dark mode too? | How many strings are still untranslated?¶The agency wants a number. | Won't that hide the keyboard?`,
    "without-mark": `why does the badge count never reset | is <file> loaded on every page | which screens show the <noun> | how does <fn> pick the plural form
      do silent pushes wake the app | where do the device tokens get stored | has the Arabic layout been checked`,
    imperative: `Move the hardcoded labels out of <file>. | Please enlarge the tap targets. | show a spinner while the <noun> loads | Mirror the arrows for Hebrew.
      Once that's in, rebuild the Android app. | Don't play a sound for these. | Call <fn> only after the view appears. | Clear the simulator's data.`,
    polite:
      "Could you lazy-load the <noun> screen? | can you send a test push to my tablet | Would you please regenerate the app icons?",
    correction: `No, the bottom sheet, not the dialog. | That's wrong, <fn> runs on the main thread. | I meant Brazilian Portuguese. | Actually, it's the iPad that crashes, not the iPhone.
      Correction: the banner is only on the web. | nope, the landscape one | That's not correct, the <noun> is already translated. | Oops, I meant <file>.`,
    "by-user": `We decided to drop the watch app. | Let's go with the tab bar. | Decision: the <noun> is stored on the device.
      We agreed to launch in Spanish first. | I've decided to make the weekly email opt-in. | We settled on ICU message syntax.`,
    "by-assistant":
      "I decided to format the date in <fn>, where the locale is known. | I opted for a toast, since nothing needs confirming.",
    answer: `Because rotating recreates the activity. | No, <file> is only loaded in development. | There are <n> left, all in the settings screen. | The one from the user's profile.
      Both the home tab and the widget show the <noun>. | The icons are regenerated. Do you want the splash screen done too?`,
    remark:
      "very slick | That animation is smooth. | My test phone has a cracked screen. | The designer is away this week. | Funny how long German words get. | Reviews are up since Monday. | Aww.",
    code: "The template had `user?.locale` at that point. | The alert reads:¶```¶Allow notifications? Don't allow¶``` | The deep link was https://example.com/open?screen=<noun> in that email.",
    "tool-call": `{"command":"grep -c 'Forgot your password?' <file>"} | {"alert":"Please update, we decided to end support"}`,
    "tool-result":
      'Port 8081 is busy. Use another? (Y/n) | Please accept the SDK licences and retry. | <file>:<line>: msgid "No, I meant tomorrow"',
  },
  paraphrases: {
    "without-mark":
      "I can't tell whether the <noun> syncs when offline. | it's a mystery to me why <fn> renders twice | I'd be glad to learn who gets these emails.",
    imperative:
      "The empty state still wants an illustration. | It'd be nice to have the <noun> screen in French. | Those inline styles in <file> have got to go.",
    correction:
      "That's the tablet layout you've edited, the bug is on phones. | Swedish, not Danish. | You've confused the title with the subtitle.",
    "by-user": "The carousel is history, then. | Sold, bottom navigation. | Japanese comes first, and that's final.",
  },
  scenes: {
    "fork-past-a-sibling": ({ match, gold, others, session }) => {
      match("parent");
      gold("parent");
      match("sibling", { parentSession: session("parent") });
      others("fork", { parentSession: session("parent") });
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "missing-translation",
      passage: 'Missing message "<who>.<what>.title" for locale fi-FI\n  falling back to en-GB on <n> screens',
      queries: ["<who>.<what>.title", "Which locale is missing the <who> <what> title?"],
    },
    {
      tag: "push-rejected",
      passage: "push to /topics/<who>-<what>-alerts rejected: MessageTooBig\n  payload is <line> bytes over the limit",
      queries: ["/topics/<who>-<what>-alerts", "Why was the push for <what> alerts in <who> rejected?"],
    },
    {
      tag: "not-responding",
      passage: "ANR in app.<who>.<what>/.MainActivity\n  Reason: input dispatching timed out after 5<n>0 ms",
      queries: ["app.<who>.<what>/.MainActivity", "What was the reason for the ANR in the <who> <what> app?"],
    },
    {
      tag: "page-audit",
      passage: "audit of /stores/<who>/<what>/overview on mobile: largest contentful paint <line>0 ms",
      queries: ["/stores/<who>/<what>/overview", "How long did the <what> overview of <who> take to paint?"],
    },
  ],
};
