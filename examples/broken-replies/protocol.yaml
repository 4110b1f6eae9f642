id: broken-replies
title: Replies that are broken, not merely errors
question: Does the HTTP Request node notice a reply that is reset, empty, cut short, slow or malformed, and does a retry recover?
repetitions: 3

strategies:
  no_retry: {node: No retry, tries: 1, timeout_ms: 500}
  retry: {node: Three attempts, tries: 3, wait_ms: 100, timeout_ms: 500}

scenarios:
  control_200:
    description: Nothing goes wrong.
    http:
      "*": [&ok {body: &report {report: weekly, rows: 12}}]
  reset:
    description: The first connection is reset.
    http:
      "*": [{fault: reset}, *ok]
  empty:
    description: The first connection is closed without a byte.
    http:
      "*": [{fault: empty}, *ok]
  cut:
    description: The first body stops halfway.
    http:
      "*": [{fault: cut, body: *report}, *ok]
  drip:
    description: The first body trickles in over three times the timeout.
    http:
      "*": [{fault: drip, delay_ms: 1500, body: *report}, *ok]
  malformed_json:
    description: The first body claims to be JSON, and is not.
    http:
      "*": [{fault: malformed_json, body: *report}, *ok]

capture:
  outputs: [No retry]

figures:
  drip_ms: {median: runs.duration_ms, where: {scenario: drip, strategy: no_retry}}

publish: [samples.json]

limits:
  - The connections are plain HTTP/1.1 over loopback, with no proxy or TLS between the two sides.
  - The node detects the format of the response by itself. Other response formats are not examined.
  - The requests are GETs. Whether it is safe to repeat a write is another question.
