id: broken-replies
title: Replies that are broken, not merely errors
question: Does the HTTP Request node notice a reply that is reset, empty, cut short, slow or malformed, and does a retry recover?
conclusion: Four kinds of broken reply failed, and a retry recovered each. A body that kept trickling in was not stopped by the timeout.
repetitions: 3

strategies:
  no_retry: {node: No retry, tries: 1, timeout_ms: 500}
  retry: {node: Three attempts, tries: 3, wait_ms: 100, timeout_ms: 500}

scenarios: # the expectations come from an exploratory run
  control_200:
    description: Nothing goes wrong.
    http:
      "*": [&ok {body: &report {report: weekly, rows: 12}}]
    expect: &served
      no_retry: {outcome: success, requests: 1, outputs: {No retry: *report}}
      retry: {outcome: success, requests: 1}
  reset:
    description: The first connection is reset.
    http:
      "*": [{fault: reset}, *ok]
    expect: &recovered
      no_retry: {outcome: failure, requests: 1}
      retry: {outcome: success, requests: 2}
  empty:
    description: The first connection is closed without a byte.
    http:
      "*": [{fault: empty}, *ok]
    expect: *recovered
  cut:
    description: The first body stops halfway.
    http:
      "*": [{fault: cut, body: *report}, *ok]
    expect: *recovered
  drip:
    description: The first body trickles in over three times the timeout.
    http:
      "*": [{fault: drip, delay_ms: 1500, body: *report}, *ok]
    expect: *served
  malformed_json:
    description: The first body claims to be JSON, and is not.
    http:
      "*": [{fault: malformed_json, body: *report}, *ok]
    expect: *recovered

capture:
  outputs: [No retry]

figures:
  broken_runs: {count: runs, where: {scenario: &broken [reset, empty, cut, malformed_json], strategy: retry}}
  noticed: {count: runs, where: {scenario: *broken, strategy: no_retry, outcome: failure}}
  recovered: {count: runs, where: {scenario: *broken, strategy: retry, outcome: success}}
  drip_ms: {median: runs.duration_ms, where: {scenario: drip, strategy: no_retry}}

publish: [samples.json]

limits:
  - The connections are plain HTTP/1.1 over loopback, with no proxy or TLS between the two sides.
  - The node detects the format of the response by itself. Other response formats are not examined.
  - The pauses within the slow body are shorter than the timeout. A body that stalls for longer is not examined.
  - The requests are GETs. Whether it is safe to repeat a write is another question.
