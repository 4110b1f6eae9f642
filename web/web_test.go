// Package web holds the static files of the browser page. Its tests drive that
// page and the report in Chromium.
package web

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"evidence/examples"
	"evidence/internal/page"
	"evidence/internal/page/pagetest"
	"evidence/internal/testenv"
	"evidence/schema"
	"evidence/verify"
)

// maxDownload limits all the files of the page together, as a host stores them.
const maxDownload = 4_000_000

// report is the document in the page's frame.
const report = `document.getElementById("report").contentDocument`

// buildSite runs make web, and returns the folder.
func buildSite(t *testing.T) string {
	t.Helper()
	site := t.TempDir()
	if out, err := exec.Command(testenv.Tool(t, "make"), "-C", "..", "web", "WEB="+site).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return site
}

func example(name string) string {
	path, _ := filepath.Abs(filepath.Join("..", "examples", name, "workflow-bundle.zip"))
	return path
}

// native returns what evidence report makes of a file.
func (b browser) native(path string) (*verify.Report, string) {
	b.Helper()
	r, err := verify.Path(path, verify.Options{})
	b.check(err)
	var html strings.Builder
	b.check(page.HTML(&html, r))
	return r, html.String()
}

// watchRequests fails the test if the tab so much as tries an address outside home.
func (b browser) watchRequests(home string) {
	var mu sync.Mutex
	var all, strays []string
	b.check(chromedp.Listen(b.ctx, func(event any) {
		if e, ok := event.(*network.EventRequestWillBeSent); ok {
			mu.Lock()
			defer mu.Unlock()
			all = append(all, e.Request.URL)
			if url := strings.TrimPrefix(e.Request.URL, "blob:"); !strings.HasPrefix(url, home+"/") && url != "data:," {
				strays = append(strays, url)
			}
		}
	}))
	b.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if len(all) == 0 || len(strays) > 0 {
			b.Errorf("saw %d requests, with these to other origins: %q", len(all), strays)
		}
	})
}

// verdictOn has the page check a file, and holds what it shows against the command's report.
func (b browser) verdictOn(path string, give func(...string), wantOK bool) {
	b.Helper()
	r, html := b.native(path)
	if r.OK != wantOK {
		b.Fatalf("%s: OK is %v: %+v", path, r.OK, r.Findings)
	}
	before := b.eval(`document.getElementById("save").href`)
	give(path)
	b.waitFor(fmt.Sprintf(`%s.URL != %q && %[1]s.readyState == "complete" && !!%[1]s.getElementById("verdict")`, report, before))

	word := map[bool]string{true: "Passed", false: "Failed"}[wantOK]
	b.want(`document.getElementById("status").textContent`, word+": "+filepath.Base(path))
	b.want(report+`.getElementById("verdict").textContent`, word)
	b.want(report+`.getElementById("digest")?.textContent ?? ""`, r.Digest)
	b.want(report+`.URL == document.getElementById("save").href`, "true")
	// The footers differ, since a test binary has no version.
	const main = `.querySelector("main").outerHTML`
	quoted, err := jsontext.AppendQuote(nil, html)
	b.check(err)
	b.want(report+main, b.eval(`new DOMParser().parseFromString(`+string(quoted)+`, "text/html")`+main))
	b.wantInert(report)
}

// wantInert looks at a report as the browser has understood it.
func (b browser) wantInert(doc string) {
	b.Helper()
	b.want(doc+`.querySelectorAll("script, img, iframe, link, form, [style], body style, body meta, main .bar").length`, "0")
	b.want(doc+`.title == "ran"`, "false")
	b.want(`[...`+doc+`.links].every((a) => a.href == "https://docs.invalid/page")`, "true")
	b.want(`getComputedStyle(`+doc+`.querySelector(".bar")).position`, "sticky") // the policy admits the style sheet
}

func TestBrowserPage(t *testing.T) {
	testenv.Tool(t, "chromium")
	site := buildSite(t)
	var uploads, elsewhere atomic.Int32
	files := http.StripPrefix("/some/where", http.FileServer(http.Dir(site)))
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.RawQuery != "" {
			uploads.Add(1)
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(host.Close)
	open := func(t *testing.T) browser {
		t.Helper()
		b := openBrowser(t)
		b.watchRequests(host.URL)
		b.do(chromedp.Navigate(host.URL + "/some/where/"))
		return b
	}

	t.Run("size", func(t *testing.T) {
		entries, err := os.ReadDir(site)
		size := 0
		for _, entry := range entries {
			content, readErr := os.ReadFile(filepath.Join(site, entry.Name()))
			size, err = size+len(content), errors.Join(err, readErr)
		}
		t.Logf("the page is %d bytes", size)
		if err != nil || size > maxDownload {
			t.Errorf("the page is %d bytes, and may be %d (%v)", size, maxDownload, err)
		}
	})

	// Every drop but the first lands on the report of the one before.
	t.Run("good and bad bundles", func(t *testing.T) {
		b := open(t)
		for _, name := range examples.Names() {
			b.verdictOn(example(name), b.drop, true)
		}
		changed := pagetest.Example(t, "..", "http-retry")
		changed.Replace(t, schema.SummaryFile, "2.714", "9.999")
		b.verdictOn(changed.Zip(t), b.drop, false)

		secret, _ := pagetest.WithSecret(t, "..")
		b.verdictOn(secret.Zip(t), b.drop, false)

		whole, err := os.ReadFile(example("http-retry"))
		b.check(err)
		for name, content := range map[string][]byte{"short.zip": whole[:len(whole)/2], "empty.zip": nil, "workflow.json": changed[schema.WorkflowFile]} {
			path := filepath.Join(t.TempDir(), name)
			b.check(os.WriteFile(path, content, 0o666))
			b.verdictOn(path, b.drop, false)
		}
	})

	t.Run("markup stays text", func(t *testing.T) {
		b := open(t)
		marked := pagetest.WithMarkup(t, "..")
		b.verdictOn(marked.Pack(t), b.drop, true)
		b.want(report+`.querySelector("h1").textContent.includes("<script>")`, "true")

		// The deepest nesting that is rendered must fit on the browser's stack.
		marked[schema.MethodFile] = []byte(strings.Repeat(">", 200) + "a " + strings.Repeat("*", 1800) + "b" + strings.Repeat("*", 1800))
		marked["x' onload='&lt;.txt"] = []byte("unlisted")
		path := filepath.Join(t.TempDir(), "<img src=x>.zip")
		b.check(os.Rename(marked.Zip(t), path))
		b.verdictOn(path, b.drop, false)
		b.want(`document.images.length`, "0")
	})

	t.Run("keyboard", func(t *testing.T) {
		b := open(t)
		_, err := chromedp.Call(b.ctx, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
		b.check(err)
		b.verdictOn(example("smtp-retry"), func(paths ...string) {
			chooser, err := chromedp.Run(b.ctx, chromedp.WaitEvent(cdppage.FileChooserOpened, nil, chromedp.KeyEvent(kb.Tab+kb.Enter)))
			b.check(err)
			_, err = chromedp.Call(b.ctx, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: chooser.BackendNodeID})
			b.check(err)
		}, true)
	})

	t.Run("trouble takes the last verdict away", func(t *testing.T) {
		b := open(t)
		for want, paths := range map[string][]string{"zip it first": {t.TempDir()}, "one file at a time": {example("http-retry"), example("smtp-retry")}} {
			b.verdictOn(example("smtp-retry"), b.drop, true)
			b.drop(paths...)
			b.waitFor(fmt.Sprintf(`document.getElementById("status").textContent.includes(%q)`, want))
			b.want(`document.getElementById("report").hidden && document.getElementById("save").hidden`, "true")
		}
	})

	t.Run("a second file takes over from the first", func(t *testing.T) {
		b := open(t)
		b.verdictOn(pagetest.WithMarkup(t, "..").Zip(t), func(paths ...string) {
			b.drop(example("http-retry"))
			b.drop(paths...)
			b.waitFor(`document.body.dataset.state == "failed" && ` + report + `.URL == document.getElementById("save").href`)
		}, false)
	})

	t.Run("the policy binds the page and its worker", func(t *testing.T) {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
		defer other.Close()
		b := openBrowser(t)
		b.do(chromedp.Navigate(host.URL + "/some/where/"))
		attempt := fmt.Sprintf(`fetch(%q, {mode: "no-cors"}).then(() => "fetched", () => "refused")`, other.URL)
		b.want(attempt, "refused")
		b.want(fmt.Sprintf(`new Promise((done) => { new Worker(URL.createObjectURL(new Blob([%q]))).onmessage = (e) => done(e.data) })`,
			attempt+".then((result) => postMessage(result))"), "refused")
	})

	if uploads.Load() > 0 || elsewhere.Load() > 0 {
		t.Errorf("%d uploads, and %d requests to another origin", uploads.Load(), elsewhere.Load())
	}
}

// TestReportPage opens reports from disk, with no frame around them.
func TestReportPage(t *testing.T) {
	b := openBrowser(t)
	dir := t.TempDir()
	b.watchRequests("file://" + filepath.ToSlash(dir))
	bundles := []string{pagetest.WithMarkup(t, "..").Pack(t), pagetest.WithMarkup(t, "..").Zip(t)}
	for _, name := range examples.Names() {
		bundles = append(bundles, example(name))
	}
	b.do(chromedp.EmulateViewport(360, 700))
	for i, path := range bundles {
		_, html := b.native(path)
		saved := filepath.Join(dir, fmt.Sprint(i, ".html"))
		b.check(os.WriteFile(saved, []byte(html), 0o666))
		b.do(chromedp.Navigate("file://" + filepath.ToSlash(saved)))
		b.wantInert("document")
		// Nothing is wider than a phone, but in the boxes that scroll.
		b.want(`[...document.querySelectorAll("body *:not(svg *, .canvas *, article table *)")].
			filter((e) => e.getBoundingClientRect().right > innerWidth).map((e) => e.outerHTML.slice(0, 80))`, "")
	}
	// Were a script ever to get in, the policy would still stop it.
	b.want(`(document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), window.ran)`, "undefined")
}
