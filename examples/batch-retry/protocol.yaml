id: batch-retry
title: Three items, and one always fails
question: Which items does a retry send again?
conclusion: A retry sent all three items again. With continue on error, only a failure of the first item caused one.
repetitions: 3

strategies:
  stop_on_error: {node: Stop on error, tries: 3, wait_ms: 100}
  continue_on_error: {node: Continue on error, tries: 3, wait_ms: 100}

common:
  http:
    "POST /*/items/*": [{status: 201, commit: true}]

scenarios:
  none_fails:
    description: All three items are stored.
    expect:
      stop_on_error: &stored {outcome: success, requests: 3, records: 3}
      continue_on_error: *stored
  first_fails:
    description: Item a always gets a server error.
    http:
      "POST /*/items/a": [{status: 500}]
    expect:
      stop_on_error: &all_sent_again
        outcome: failure
        requests: 9
        records: 6
        targets:
          "/*/items/a": {requests: 3}
          "/*/items/b": {requests: 3}
          "/*/items/c": {requests: 3}
      continue_on_error: *all_sent_again
  second_fails:
    description: Item b always gets a server error.
    http:
      "POST /*/items/b": [{status: 500}]
    expect:
      stop_on_error: *all_sent_again
      continue_on_error:
        outcome: failure
        requests: 3
        records: 2
        targets:
          "/*/items/b": {requests: 1, records: 0}

figures:
  stop_sent: {max: runs.requests, where: {scenario: [first_fails, second_fails], strategy: stop_on_error}}
  stop_stored: {max: runs.records, where: {scenario: [first_fails, second_fails], strategy: stop_on_error}}
  continue_first_sent: {max: runs.requests, where: {scenario: first_fails, strategy: continue_on_error}}
  continue_second_sent: {max: runs.requests, where: {scenario: second_fails, strategy: continue_on_error}}

publish: [samples.json]

limits:
  - Only the HTTP Request node is examined. It sends all its items before it looks at any reply, which other nodes need not do.
  - The node's batching option and its separate error output are not examined.
  - The fixture is local and deterministic.
