-- wrk script for throughput.py. Its argument is "new", "replayed" or "none": which key to send.
local mode, count = nil, 0

function init(arguments)
    mode = arguments[1]
end

function request()
    count = count + 1
    local headers = { Authorization = "Bearer demo" }
    if mode ~= "none" then
        local number = mode == "new" and count or count % 100
        headers["Idempotency-Key"] = string.format("%08x-0000-4000-8000-%012d",
                                                   number * 2654435761 % 2 ^ 32, number)
    end
    return wrk.format("POST", "/payments", headers, '{"amount":1250,"currency":"SAR"}')
end

function done(summary, latency)
    local errors = summary.errors
    print(summary.requests, summary.duration, latency:percentile(99), errors.status,
          errors.connect + errors.read + errors.write + errors.timeout)
end
