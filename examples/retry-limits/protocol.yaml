id: retry-limits
title: Are the retry settings taken as written?
question: What does n8n make of ten tries, of one try with no wait, and of a 200 that mentions an error?
conclusion: Ten tries became five and one try became two. A 200 whose body has an error field was retried like a failure.
repetitions: 3

strategies: # tries and wait_ms are the effective settings, not the written ones
  ten_tries:
    description: Written as 10 tries, 100 ms apart.
    node: Ten tries
    tries: 5
    wait_ms: 100
  one_try:
    description: Written as 1 try, with a wait of 0.
    node: One try
    tries: 2
    wait_ms: 1000

scenarios:
  control_200:
    description: Nothing goes wrong.
    http:
      "*": [{status: 200, body: {ok: true}}]
    expect:
      ten_tries: {outcome: success, requests: 1}
      one_try: {outcome: success, requests: 1}
  always_500:
    description: Always a server error.
    http:
      "*": [{status: 500}]
    expect: &exhausted
      ten_tries: {outcome: failure, requests: 5}
      one_try: {outcome: failure, requests: 2}
  error_in_body:
    description: Always 200, with a field called error in the body.
    http:
      "*": [{status: 200, body: {error: no such report}}]
    expect: *exhausted

figures:
  ten_tries_sent: {max: runs.requests, where: {scenario: always_500, strategy: ten_tries}}
  one_try_sent: {max: runs.requests, where: {scenario: always_500, strategy: one_try}}
  one_try_ms: {median: runs.duration_ms, where: {scenario: always_500, strategy: one_try}}
  error_in_body_sent: {max: runs.requests, where: {scenario: error_in_body, strategy: ten_tries}}

publish: [samples.json]

limits:
  - The settings were written into the file. The editor does not offer all of them.
  - Only the HTTP Request node is examined, with one item.
  - The bounds belong to this version of n8n.
