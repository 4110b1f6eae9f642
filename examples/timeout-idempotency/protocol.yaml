id: timeout-idempotency
title: The server committed, and the client timed out
question: How many orders does a retry create when only the reply was lost?
conclusion: Without a key every try made a record. With a key that the server enforces there was always exactly one.
repetitions: 10

strategies:
  no_retry: {node: No retry, tries: 1, timeout_ms: 300}
  retry_no_key: {node: Retry without key, tries: 3, wait_ms: 100, timeout_ms: 300}
  retry_with_key: {node: Retry with key, tries: 3, wait_ms: 100, timeout_ms: 300}

common:
  idempotency: {header: Idempotency-Key}

scenarios:
  immediate:
    description: Every reply is in time.
    http:
      "POST /*/orders": [{status: 201, commit: true}]
    expect:
      no_retry: {outcome: success, requests: 1, records: 1}
      retry_no_key: {outcome: success, requests: 1, records: 1}
      retry_with_key: {outcome: success, requests: 1, records: 1}
  one_delayed:
    description: The first reply is late.
    http:
      "POST /*/orders": [{status: 201, commit: true, delay_ms: 800}, {status: 201, commit: true}]
    expect:
      no_retry: {outcome: failure, requests: 1, records: 1}
      retry_no_key: {outcome: success, requests: 2, records: 2}
      retry_with_key: {outcome: success, requests: 2, records: 1}
  two_delayed:
    description: The first two replies are late.
    http:
      "POST /*/orders": [{status: 201, commit: true, delay_ms: 800, times: 2}, {status: 201, commit: true}]
    expect:
      no_retry: {outcome: failure, requests: 1, records: 1}
      retry_no_key: {outcome: success, requests: 3, records: 3}
      retry_with_key: {outcome: success, requests: 3, records: 1}
  all_delayed:
    description: Every reply is late.
    http:
      "POST /*/orders": [{status: 201, commit: true, delay_ms: 800}]
    expect:
      no_retry: {outcome: failure, requests: 1, records: 1}
      retry_no_key: {outcome: failure, requests: 3, records: 3}
      retry_with_key: {outcome: failure, requests: 3, records: 1}

figures:
  observations: {count: runs}
  orders: {count: runs, where: {strategy: no_retry}}
  records_no_retry: {count: records, where: {strategy: no_retry}}
  records_no_key: {count: records, where: {strategy: retry_no_key}}
  records_with_key: {count: records, where: {strategy: retry_with_key}}
  sent_no_key: {count: requests, where: {strategy: retry_no_key}}
  sent_with_key: {count: requests, where: {strategy: retry_with_key}}
  failures: {count: runs, where: {outcome: failure}}
  failures_without_record: {count: runs, where: {outcome: failure, records: 0}}

publish: [samples.json]

limits:
  - The protection comes from the server enforcing the key, not from sending it.
  - Providers differ in how long they keep keys, whether they compare requests, and how they report conflicts.
  - Payments, network partitions, queue mode, concurrent clients and vendors' retry headers are not examined.
  - The fixture is local and deterministic.
