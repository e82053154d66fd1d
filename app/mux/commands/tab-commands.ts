import type { Params } from '../wire/protocol.ts';

/** Domains whose every command, but for one, stays inside the tab that it is sent to. */
const TAB_DOMAINS = new Set(
  `Accessibility Animation Audits Console CSS Debugger DOM DOMDebugger DOMSnapshot Fetch Inspector IO
   LayerTree Log Media Overlay Performance PerformanceTimeline Profiler Runtime Schema`.split(/\s+/),
);

function inDomain(domain: string, methods: string): string[] {
  return methods.split(/\s+/).map((method) => `${domain}.${method}`);
}

/** These domains also hold commands that crash processes, read files or clear what all tasks share. */
const TAB_COMMANDS = new Set([
  // A page's tool would write under the page's own name, where the gate takes it for a read.
  ...inDomain('WebMCP', 'disable enable'),
  ...inDomain(
    'Page',
    `addScriptToEvaluateOnNewDocument captureScreenshot captureSnapshot close createIsolatedWorld disable enable
     getFrameTree getLayoutMetrics getNavigationHistory getResourceContent getResourceTree handleJavaScriptDialog navigate
     navigateToHistoryEntry printToPDF reload removeScriptToEvaluateOnNewDocument resetNavigationHistory
     screencastFrameAck searchInResource setBypassCSP setDocumentContent setFontFamilies setFontSizes
     setInterceptFileChooserDialog setLifecycleEventsEnabled startScreencast stopLoading stopScreencast`,
  ),
  ...inDomain(
    'Emulation',
    `clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride setCPUThrottlingRate
     setDefaultBackgroundColorOverride setDeviceMetricsOverride setEmulatedMedia setEmulatedVisionDeficiency
     setFocusEmulationEnabled setGeolocationOverride setIdleOverride setLocaleOverride setScriptExecutionDisabled
     setScrollbarsHidden setTimezoneOverride setTouchEmulationEnabled setUserAgentOverride`,
  ),
  ...inDomain(
    'Input',
    `cancelDragging dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent imeSetComposition insertText
     setInterceptDrags synthesizeScrollGesture synthesizeTapGesture`,
  ),
  ...inDomain(
    'Network',
    `clearBrowserCookies deleteCookies disable emulateNetworkConditions emulateNetworkConditionsByRule enable getAllCookies getCookies
     getRequestPostData getResponseBody overrideNetworkState searchInResponseBody setBlockedURLs setBypassServiceWorker
     setCacheDisabled setCookie setCookies setExtraHTTPHeaders setUserAgentOverride`,
  ),
]);

export function staysInTab(method: string): boolean {
  return (
    TAB_COMMANDS.has(method) || (TAB_DOMAINS.has(method.slice(0, method.indexOf('.'))) && method !== 'DOM.getFileInfo')
  );
}

/** What a client's library sends by itself. It shows and changes nothing, and refusing it would stall the page. */
export const HOUSEKEEPING: ReadonlySet<string> = new Set([
  ...inDomain('Target', 'getTargets getTargetInfo attachToTarget detachFromTarget setAutoAttach setDiscoverTargets'),
  ...inDomain('Runtime', 'enable runIfWaitingForDebugger releaseObject releaseObjectGroup'),
  ...inDomain('Page', 'enable getFrameTree setLifecycleEventsEnabled createIsolatedWorld'),
  ...inDomain('Network', 'enable disable'),
  ...inDomain('Browser', 'getVersion close'),
  'DOM.enable',
  'Log.enable',
  'Fetch.continueRequest',
]);

const CONTROL_OR_META = 2 | 4;
const SHIFT = 8;

function isPaste({ commands, modifiers, key, windowsVirtualKeyCode: keyCode }: Params): boolean {
  const held = Number(modifiers ?? 0);
  return (
    /paste|yank/i.test(JSON.stringify(commands ?? [])) ||
    key === 'Paste' ||
    ((held & CONTROL_OR_META) !== 0 && (keyCode === 86 || key === 'v' || key === 'V')) ||
    ((held & SHIFT) !== 0 && keyCode === 45)
  );
}

const TEXT_RANGE = ['selectionStart', 'selectionEnd', 'replacementStart', 'replacementEnd'];
const MAX_REPEATS = 100;
const WOULD_CRASH = 'It would crash the browser, which other tasks share.';

/** Why a command that is otherwise allowed may not have these parameters. */
export function objectionTo(method: string, params: Params): string | undefined {
  switch (method) {
    case 'Input.dispatchKeyEvent':
      return isPaste(params) ? 'The clipboard belongs to the person at this computer. Type the text.' : undefined;
    case 'Input.dispatchDragEvent':
      return /"files":\[[^\]]|file:/i.test(JSON.stringify(params.data ?? {}))
        ? 'Attach files with upload_file.'
        : undefined;
    case 'Input.imeSetComposition':
      return TEXT_RANGE.some((key) => Number(params[key]) < 0) ? `A position is negative. ${WOULD_CRASH}` : undefined;
    case 'Input.synthesizeTapGesture':
    case 'Input.synthesizeScrollGesture':
      return [params.tapCount, params.repeatCount].some((count) => Number(count) > MAX_REPEATS)
        ? `A gesture repeats at most ${MAX_REPEATS} times.`
        : undefined;
    case 'Page.navigate':
      return /subframe/.test(String(params.transitionType))
        ? `Leave out this transitionType. ${WOULD_CRASH}`
        : undefined;
    case 'Fetch.continueRequest':
      return ['url', 'method', 'postData'].some((key) => params[key] !== undefined)
        ? 'A request cannot be changed after it has been checked.'
        : undefined;
    case 'Fetch.fulfillRequest':
    case 'Fetch.continueResponse':
      return params.responseCode === 307 || params.responseCode === 308
        ? 'A request cannot be sent elsewhere after it has been checked.'
        : undefined;
    default:
      return undefined;
  }
}
