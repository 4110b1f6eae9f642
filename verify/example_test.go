package verify_test

import (
	"fmt"
	"log"

	"evidence/verify"
)

func ExamplePath() {
	report, err := verify.Path("../examples/http-retry/workflow-bundle.zip", verify.Options{Strict: true})
	if err != nil {
		log.Fatal(err)
	}
	multiplier, _ := report.Figures.Get("multiplier")
	fmt.Println(report.OK, report.State, multiplier)
	// Output: true VERIFIED 2.714
}

func ExampleArticle() {
	post := verify.Article{
		Name:    "post.md",
		Content: []byte("Retries took only <!--figure:multiplier-->1.5<!--/figure--> times the requests.\n"),
	}
	report, err := verify.Path("../examples/http-retry/workflow-bundle.zip", verify.Options{Articles: []verify.Article{post}})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		fmt.Printf("%s: %s:%d\n", finding.Severity, finding.File, finding.Line)
	}
	// Output: error: post.md:1
}
