import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { attachment } from '../support/site.ts';
import { useSession } from './session.ts';

const session = useSession();
const { open, output, error, json, run } = session;
const referenceTo = (outline: string, label: string) => new RegExp(`\\[(e\\d+)\\] ${label}`).exec(outline)![1];
const hears = 'onclick="document.title = event.isTrusted ? this.id : `untrusted`"';

describe('navigation and waits', () => {
  it('loads a page that takes over 5 s once, and comes back with it loaded', async () => {
    session.site.pages['/slow'] = (_, response) => setTimeout(() => response.end('<h1>At last</h1>'), 5200);
    expect(await output(`new_tab("${session.site.url('/slow')}"); print(page_text())`)).toBe('At last');
    expect(session.site.got('/slow')).toHaveLength(1);
  });

  it('waits for a page that floods the engine with events as it loads', async () => {
    session.site.pages['/late.png'] = (_, response) => setTimeout(() => response.end(), 700);
    const page = open('<script>for (let n = 0; n < 2000; n++) console.log(n)</script><img src="/late.png">');
    expect(await json('js("document.readyState")', page)).toBe('complete');
  });

  it('tells of an address that does not open, and of an error page', async () => {
    session.site.pages['/cut'] = (request) => request.socket.destroy();
    session.site.pages['/gone'] = (_, response) => response.writeHead(404).end('No such page');
    expect(await error(`goto_url("${session.site.url('/cut')}")`)).toMatch(/did not open: net::ERR_/);
    expect((await run(`goto_url("${session.site.url('/gone')}")`)).stderr).toContain('HTTP 404');
  });

  it('returns from a click with the next page, or the fetched data, in place', async () => {
    session.site.pages['/late'] = (_, response) => setTimeout(() => response.end('Arrived'), 400);
    const page = open(`<form action="/late"><button>Go</button></form><p id="out"></p>
      <button onclick="fetch('/late').then((r) => r.text()).then((text) => out.append(text))">Fetch</button>`);
    expect(await output(`${page}click("Fetch"); print(page_text("#out")); click("Go"); print(page_text())`)).toBe(
      'Arrived\nArrived',
    );
  });

  it('waits for an element in a shadow root, and for text across a navigation', async () => {
    const page = open(`<div id="host"></div><script>const root = host.attachShadow({ mode: 'open' });
      setTimeout(() => (root.innerHTML = '<b class="late" onclick="setTimeout(() => (location = \`/after\`), 300)">Late</b>'), 300)</script>`);
    const code = `${page}print(wait_for_element(".late")); click(".late"); print(wait_for_text("/AFTER"))`;
    expect(await output(code)).toBe('True\n/after');
  });

  it('says that a site wants a user name and password', async () => {
    session.site.pages['/private'] = (_, response) =>
      response.writeHead(401, { 'www-authenticate': 'Basic realm="supplier"' }).end('Sign in');
    expect(await error(`goto_url("${session.site.url('/private')}")`)).toContain('wants a user name and password');
    const refused = `try: goto_url("${session.site.url('/private')}")\nexcept HelperError: pass\n`;
    const { stderr } = await run(`${refused}${open('<a href="/private">In</a>')}click("In")`);
    expect(stderr).toContain('wants a user name');
  });

  it('does not count the time for which the script was suspended', async () => {
    const page = open('<p id="out"></p><script>onhashchange = () => out.append("Awake")</script>');
    const code = `${page}import subprocess, threading
    nap = subprocess.Popen(["sh", "-c", f"sleep 0.2; kill -STOP {os.getpid()}; sleep 2.6; kill -CONT {os.getpid()}; sleep 0.3"])
    threading.Thread(target=lambda: (nap.wait(), js("location.hash = 'x'"))).start()
    print(wait_for_text("Awake", 2.4))`;
    expect(await output(code)).toBe('Awake');
  });

  it('says so when a wait runs out', async () => {
    const { stdout, stderr } = await run(
      `${open('<p>Here</p>')}print(wait_for_element("#none", 0.1)); wait_for_text("Saved", 0.1)`,
    );
    expect(stdout).toBe('False\n');
    expect(stderr).toMatch(/note: No '#none'[^]*'Saved' has not appeared/);
  });
});

describe('fill_input', () => {
  it('replaces the value with exactly the text', async () => {
    const texts = ['50% off', 'A&B #1 $9.99', '第一行\n第二行', ' two  spaces\n\nand 🐴 ', '长'.repeat(30_000), ''];
    const page = open('<textarea id="area">old</textarea><div id="editor" contenteditable><p>old</p><p>text</p></div>');
    const code = `${page}texts = ${JSON.stringify(texts)}`;
    expect(await json('[fill_input("#area", text) and js("area.value") for text in texts]', code)).toEqual(texts);
    expect(await json('[fill_input("#editor", text) for text in texts]', `texts = ${JSON.stringify(texts)}`)).toEqual(
      texts,
    );
  });

  it('finds a field by its label, appends on request, and sets a date', async () => {
    const page = open(
      '<label>Title: * <input id="a" value="Mug"></label><input id="b" type="date"><input id="c" type="number" value="7">',
    );
    const code = `${page}fill_input("Title", "s", clear_first=False); fill_input("#b", "2026-03-01"); fill_input("#c", 1.5)`;
    expect(await json('js("[a.value, b.value, c.value]")', code)).toEqual(['Mugs', '2026-03-01', '1.5']);
  });

  it('clears a field that defeats select-all', async () => {
    const page = open(
      '<input id="bid" value="1" onbeforeinput="if (event.data) this.selectionStart = this.value.length">',
    );
    expect(await json('js("bid.value")', `${page}fill_input("#bid", "1.30")`)).toBe('1.30');
  });

  it('submits nothing, and puts the old value back, when the field changes the text', async () => {
    const page = open(
      `<form action="/saved"><input id="bid" value="2" oninput="this.value = this.value.replace('.', '')"></form>`,
    );
    expect(await error(`${page}fill_input("#bid", "1.30", press="Enter")`)).toMatch(
      /holds '130' instead of '1.30'. Its earlier value is back/,
    );
    expect(await json('js("bid.value")')).toBe('2');
    expect(session.site.got('/saved')).toEqual([]);
  });

  it('gives what the field holds in the end, and raises if that is another value', async () => {
    const page = open(`<input id="tidy" onchange="value = (+value).toLocaleString('en', { minimumFractionDigits: 2 })">
      <input id="capped" onchange="value = Math.min(value, 99)"><input id="kept" value="7" oninput="setTimeout(() => (this.value = 7), 200)">`);
    expect(await json('fill_input("#tidy", "1234.5", press="Tab", watch=0)', page)).toBe('1,234.50');
    expect(await error('fill_input("#capped", "250", press="Tab", watch=0)')).toContain("then changed to '99'");
    expect(await error('fill_input("#kept", "8")')).toContain("holds '7' instead of '8'. Its earlier value is back");
  });

  it('fills the editor that stands in for a hidden textarea, and the field that stands with a wrong label', async () => {
    const page = open(`<label for="t">Description</label><textarea id="t" hidden></textarea>
      <div><iframe id="f" srcdoc="<body contenteditable><b>Old</b>"></iframe></div>
      <p><label for="a">Slug</label><input id="a"></p><p><label for="a">Note</label><input id="b"></p><p><span>Price</span><input id="c"></p>`);
    const code = `${page}fill_input("Description", "New"); fill_input("Note", "n"); fill_input("Price", "1")`;
    expect(await json('js("[f.contentDocument.body.textContent, a.value, b.value, c.value]")', code)).toEqual([
      'New',
      '',
      'n',
      '1',
    ]);
  });

  it('refuses text that cannot fit, before typing', async () => {
    const page = open('<input id="short" maxlength="3" value="old"><input id="fixed" readonly><button>Go</button>');
    expect(await error(`${page}fill_input("#short", "long")`)).toContain('at most 3 characters');
    expect(await error('fill_input("#short", "a\\nb")')).toContain('holds one line');
    expect(await error('fill_input("#fixed", "a")')).toContain('read-only');
    expect(await error('fill_input("Go", "a", timeout=0)')).toContain('is button "Go", which is not a field');
    expect(await json('js("short.value")')).toBe('old');
  });
});

describe('click', () => {
  it('clicks for real, by name, role, selector and row, scrolling if it must', async () => {
    const page = open(`<button id="a" ${hears}>Save</button><button id="b" ${hears}>Save all</button>
      <x-y id="host"><template shadowrootmode="open"><button id="c" ${hears}><slot></slot></button></template>Slotted</x-y>
      <table style="margin-top: 3000px"><tr><td>mug<td><a id="d" ${hears}>Edit</a><tr><td>mug set<td><a id="e" ${hears}>Edit</a></table>`);
    const clicks = [
      '"save"',
      'role="button", name="Save all"',
      '"Edit", row="mug"',
      '"#host button"',
      '"Edit", row="mug set"',
      '"Slotted"',
    ];
    const titles = clicks.map((how) => `click(${how}) or page_info()["title"]`).join(', ');
    expect(await json(`[${titles}]`, page)).toEqual(['a', 'b', 'd', 'c', 'e', 'c']);
  });

  it('clicks nothing that is covered, disabled, ambiguous or only nearly named', async () => {
    const page =
      open(`<button id="a" ${hears}>Delete</button><button id="b" ${hears}>Delete</button><button disabled>Pay</button>
      <button id="c" ${hears}>Publish now</button><p style="position: relative"><button id="d" ${hears}>Under</button>
      <span role="dialog" aria-label="Cookies" style="position: absolute; inset: 0"></span>`);
    expect(await error(`${page}click("Delete")`)).toMatch(/2 elements match 'Delete': \[e\d+\] button "Delete", \[e/);
    expect(await error('click("Under", timeout=0)')).toMatch(/covered by \[e\d+\] dialog "Cookies"/);
    expect(await error('click("Pay", timeout=0)')).toContain('is disabled');
    expect(await error('click("Publish", timeout=0)')).toMatch(/Closest: \[e\d+\] button "Publish now"/);
    expect(await json('page_info()["title"]')).toBe('Test');
  });

  it('leaves a dialog open for the next call to answer', async () => {
    const page = open(`<button onclick="document.title = prompt('How many?')">Order</button>`);
    expect((await run(`${page}click("Order")`)).stderr).toContain("A dialog (prompt) is open: 'How many?'");
    expect(await error('outline()')).toContain('handle_dialog');
    expect(await json('[handle_dialog(True, "12"), page_info()["title"]]')).toEqual(['How many?', '12']);
  });

  it('says nothing of a dialog that the script answers', async () => {
    const page = open(`<button onclick="confirm('Sure?')">Order</button>`);
    expect(await run(`${page}click("Order"); handle_dialog(True)`)).toMatchObject({ status: 0, stderr: '' });
  });

  it('waits for a submit button that only a class disables', async () => {
    const page = open(`<form onsubmit="return false"><input type="submit" id="go" class="disabled" value="Go"
      onclick="document.title = this.className || 'Heard'"></form>`);
    expect(await error(`${page}click("Go", timeout=0)`)).toContain('is disabled');
    const enable = 'js("setTimeout(() => (go.className = ``), 300)"); click("Go")';
    expect(await json('page_info()["title"]', enable)).toBe('Heard');
  });

  it('names the button that unfolds a hidden search box', async () => {
    const page = open(`<button>Search the help</button><div><button aria-label="Search and filter">?</button>
      <button>Delete</button><p hidden><input placeholder="Search by name"></p></div>`);
    expect(await error(`${page}click("input", timeout=0)`)).toMatch(/Click \[e\d+\] button "Search and filter" first/);
  });

  it('answers a dialog that outlives its daemon, as while an approval waits, and knows it from another tab', async () => {
    const page = open(`<button onclick="document.title = confirm('Sure?')">Order</button>`);
    const [other, tab] = await json('[other, tab]', `other = current_tab()\ntab = new_tab()\n${page}click("Order")`);
    expect(await json('"dialog" in page_info()', `switch_tab("${other.targetId}")`)).toBe(false);
    await output('import transport; transport.stop_daemon(); time.sleep(0.1)');
    const answered = await json('[handle_dialog(True), page_info()["title"]]', `switch_tab("${tab}")`);
    expect(answered).toEqual(['Sure?', 'true']);
    await output('close_tab()');
  });
});

describe('outline', () => {
  it('gives references that work in later calls, through shadow roots and frames of any site', async () => {
    const form = (label: string) =>
      `<label>${label} <input></label><button onclick="this.after('Got ', document.querySelector('input').value)">Send ${label}</button>`;
    session.site.pages['/near'] = form('Near');
    session.site.pages['/far'] = `<div style="height: 400px"></div>${form('Far')}`;
    const page = open(`<h1>Forms</h1><p hidden>Unseen</p><input type="password" value="pw-123" aria-label="Password">
      <div><template shadowrootmode="open"><iframe src="/near"></iframe></template></div><div style="height: 2000px"></div>
      <iframe title="Other site" style="border: 9px solid; padding: 7px" src="${session.site.url('/far', 'other.localhost')}"></iframe>`);
    const outline = await output(`${page}print(outline())`);
    expect(
      outline
        .replace(/\[e\d+\]/g, '[e]')
        .split('\n')
        .slice(1),
    ).toEqual([
      '# Forms',
      `[e] textbox "Password" = '(hidden)' (password)`,
      '(iframe)',
      '[e] textbox "Near" [e] button "Send Near"',
      '(iframe "Other site")',
      '[e] textbox "Far" [e] button "Send Far"',
    ]);
    for (const label of ['Near', 'Far']) {
      await output(`fill_input("${referenceTo(outline, `textbox "${label}"`)}", "${label} 50%")`);
      expect(await output(`click("${referenceTo(outline, `button "Send ${label}"`)}"); print(page_text())`)).toContain(
        `Got ${label} 50%`,
      );
    }
  });

  it('waits for an app to draw', async () => {
    const page = open(`<div id="app"></div><script>setTimeout(() => (app.innerHTML = '<nav>Shop</nav>Loading…'), 300);
      setTimeout(() => (app.innerHTML = '<button>Export</button>'), 700)</script>`);
    expect(await output(`${page}print(outline())`)).toMatch(/>\n\[e\d+\] button "Export"$/);
  });

  it('does not take a page’s own words for a sign of loading', async () => {
    const page = open('<p>Loading port</p><p>Processing</p><button>加载更多</button><p role="progressbar">60%</p>');
    expect(await output(`${page}print(outline())`)).not.toContain('may still be loading');
  });

  it('offers no collapsed control, and says what opens it', async () => {
    const page = open(`<button aria-expanded="false" aria-controls="more">Advanced</button>
      <div id="more" style="height: 0; overflow: hidden">Danger <button>Delete</button><a href="/x" style="position: fixed; bottom: 0">Help</a></div>
      <nav style="position: fixed; left: 0; transform: translateX(-100%)"><a href="/y">Drawer</a></nav>
      <style>tr:not(:hover) u { visibility: hidden }</style><table><tr><td>mug<td><u><a href="#" id="e" ${hears}>Edit</a></u></table>`);
    const outline = await output(`${page}print(outline())`);
    expect(outline.match(/\] \w+ "\w+"/g)).toEqual(['] button "Advanced"', '] link "Help"']);
    expect(outline).not.toContain('Danger');
    expect(await error('click("Delete", timeout=0)')).toMatch(/is hidden. Click \[e\d+\] button "Advanced" first/);
    expect(await json('click("Edit", row="mug") or page_info()["title"]')).toBe('e');
  });

  it('finds a row far down a long table by its text or by a field’s value', async () => {
    const rows = Array.from({ length: 900 }, (_, n) => `<tr><td>Item ${n}<td><input aria-label="Bid" value="b${n}x">`);
    const found = await json(
      '[outline(find=text).split("\\n")[1:] for text in ("item 899 |", "b777x")]',
      open(`<table>${rows.join('')}</table>`),
    );
    expect(found).toEqual([[expect.stringContaining("'b899x'")], [expect.stringContaining('| Item 777 |')]]);
  });

  it('refuses a reference once its page has gone, or its row shows another item', async () => {
    const page = open(`<table><tr><td id="sku">A-1<td><button id="x" ${hears}>Delete</button></table>`);
    const reference = referenceTo(await output(`${page}print(outline())`), 'button');
    expect(await error(`js("sku.textContent = 'B-2'"); click("${reference}")`)).toContain('is stale');
    expect(await error(`${page}outline(); click("${reference}")`)).toContain('is stale');
    expect(await json('page_info()["title"]')).toBe('Test');
  });
});

describe('choices and files', () => {
  it.each(['127.0.0.1', 'other.localhost'])('selects an option in a frame from %s', async (host) => {
    session.site.pages['/choice'] = '<select aria-label="Size"><option>S<option>M</select>';
    const page = open(`<iframe src="${session.site.url('/choice', host)}"></iframe>`);
    expect(await output(`${page}select_option("Size", "M"); print(outline(find="Size"))`)).toContain("= 'M'");
  });

  it('selects an option, and ticks a styled checkbox only once', async () => {
    const page =
      open(`<label>Country <select id="s" onchange="document.title = this.value"><option value="us">United States<option value="de">Germany</select></label>
      <label><input id="c" type="checkbox" hidden> Archived</label><input type="checkbox" id="stuck" onclick="return false">`);
    const code = `${page}select_option("Country", "Germany"); set_checked("Archived"); set_checked(role="checkbox", name="Archived")`;
    expect(await json('js("[document.title, c.checked]")', code)).toEqual(['de', true]);
    expect(await error('select_option("Country", "Germ")')).toContain("It has: ['United States', 'Germany']");
  });

  it('picks from a dropdown whose options have no role, and from one that must be searched', async () => {
    const page =
      open(`<p><a href="/elsewhere">Japan</a></p><div><span id="shown"></span><input role="combobox" aria-label="Country" id="box"></div>
      <input><div id="list" style="cursor: default"></div><script>box.onclick = box.oninput = () => list.replaceChildren(
        ...['Japan', 'Peru'].filter((name) => name.includes(box.value)).slice(0, 1).map((name) =>
          Object.assign(document.createElement('div'), { textContent: name, style: 'cursor: pointer',
            onclick: () => { shown.textContent = name; box.value = list.textContent = '' } })))</script>`);
    const picks = '[select_option("Country", name) or page_text("#shown") for name in ("Japan", "Peru")]';
    expect(await json(picks, page)).toEqual(['Japan', 'Peru']);
  });

  it('downloads two files of one name without losing either', async () => {
    session.site.pages['/one'] = attachment('report.csv', 'first');
    session.site.pages['/two'] = attachment('report.csv', 'second');
    const paths = await json(
      `[download("Get"), download("${session.site.url('/two')}")]`,
      open('<a href="/one">Get</a><button>Idle</button>'),
    );
    expect(paths.map((path: string) => readFileSync(path, 'utf8'))).toEqual(['first', 'second']);
    expect(await error('download("Idle", timeout=0.1)')).toContain('No download began');
  });

  it('saves a PDF that a tab would show: by link, new tab, blob, form and address', async () => {
    session.site.pages['/label'] = (_, response) =>
      response
        .writeHead(200, { 'content-type': 'application/pdf', 'content-disposition': 'inline; filename="label.pdf"' })
        .end('%PDF-1.4');
    const page = open(`<a href="/label">Here</a> <a href="/label" target="_blank">Tab</a>
      <button onclick="fetch('/label').then((r) => r.blob()).then((blob) => window.open(window.URL.createObjectURL(blob)))">Blob</button>
      <button onclick="fetch('/label').then((r) => r.blob()).then((blob) => (location = window.URL.createObjectURL(blob)))">Blob here</button>
      <form method="post" action="/label" target="_blank"><button>Post</button></form>`);
    const paths = await json(
      `[download(each, timeout=20) for each in ("Here", "Tab", "Blob", "Blob here", "Post", "${session.site.url('/label')}")]`,
      page,
    );
    expect(paths.map((path: string) => readFileSync(path, 'utf8'))).toEqual(Array(6).fill('%PDF-1.4'));
    expect(paths[0]).toMatch(/label\.pdf$/);
    expect(session.site.got('/label')).toHaveLength(6);
  });

  it('drops a file on a zone, and on nothing else', async () => {
    const page = open(
      `<p ondragover="return false" ondrop="event.dataTransfer.files[0].text().then((text) => this.after(text)); return false">Drop here</p><p>Plain</p>`,
    );
    const code = `${page}open(os.environ["SHOPMUX_WORKSPACE"] + "/a.txt", "w").write("dropped")
    upload_file("Drop here", "a.txt"); print(wait_for_text("dropped"))`;
    expect(await output(code)).toBe('dropped');
    expect(await error('upload_file("Plain", "a.txt")')).toContain('took no dropped file');
  });

  it('attaches a workspace file to a hidden input or through a chooser, and no other file', async () => {
    const read =
      'async ({ target }) => { const [file] = target.files; target.value = ``; document.body.append(await file.text()) }';
    const page = open(`<input type="file" id="f" hidden><script>f.onchange = ${read}</script>
      <button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange: f.onchange }).click()">Browse</button>`);
    const code = `${page}open(os.environ["SHOPMUX_WORKSPACE"] + "/价格.txt", "w").write("sku;")
    upload_file("#f", "价格.txt"); upload_file("Browse", "价格.txt"); print(wait_for_text("sku;sku;"))`;
    expect(await output(code)).toContain('sku;sku;');
    expect(await error('upload_file("#f", "../elsewhere.txt")')).toContain("outside this task's workspace");
  });

  it('never overwrites a screenshot', async () => {
    const paths = await json('[capture_screenshot("a.png"), capture_screenshot("a.png", max_dim=100)]', open('Hello'));
    expect(paths.map((path: string) => path.split('/').at(-1))).toEqual(['a.png', 'a-2.png']);
    expect(readFileSync(paths[1]).readUInt32BE(16)).toBe(100);
    expect(await error('capture_screenshot("../a.png")')).toContain("outside this task's workspace");
  });
});
