# Roundtable's settings. Every key is optional, and the values here are the defaults. Zero means zero.
# Run `roundtable check` after an edit, then restart. Secrets go in .env, never here.

models:
  default: claude-sonnet-5-6    # for every persona that names no `llm`
  moderator: claude-sonnet-5-6  # frames the question and writes the brief
  triage: claude-haiku-5-5      # decides what a reply in the thread means, and judges the brief's figures
  effort:                       # how hard a model thinks: low, medium, high, xhigh or max
    turn: low                   # every call but triage
    brief: null                 # another level for the brief, which then pays for the sources again
  wait_seconds: 0               # for a slow model: the least time that any call is given
  endpoints:                    # other servers, by api: anthropic, openai, bedrock or vertex; name a model as local/qwen3
    # local: {api: openai, base_url: "http://127.0.0.1:11434/v1", api_key_env: LOCAL_API_KEY}
  prices:                       # dollars per million tokens, added to the built-in table; unpriced models are refused
    # local/qwen3: {input: 0, output: 0}

debate:
  format: panel                 # panel, board, advisory, brainstorm, redteam, case, or one of your own
  max_rounds: 3                 # the openings are round one; a format may set its own
  turn_words: 90                # how long a turn should be
  round_gap_seconds: 8          # time for people to speak between rounds
  last_call_seconds: 12         # and before the closing ballot
  on_split: escalate            # escalate, majority or cautious; a format may set its own
  max_minutes: 30               # running time; waiting for a person does not count
  tool_calls: 3                 # tool calls in one turn
  room_questions: 2             # how often a debate may ask the people for a missing fact
  room_wait_minutes: 3          # how long it waits for their answer

budget:
  debate_usd: 1.00              # one debate; budget:<n> on a command may only lower it
  day_usd: 20                   # all debates in a day
  month_usd: 200                # all debates in a month
  follow_ups_day_usd: 2         # a day's answers to questions asked after a brief
  urgent_month_usd: 5           # a separate reserve for an admin's urgent:yes
  debates_per_person_per_day: 20  # debates that one person may start
  concurrent_debates: 16        # further ones wait their turn

approval:
  quorum: 1                     # how many deciders must approve

admins: []                      # Slack member ids, in addition to the workspace's own admins
company: null                   # the path of your own profile, or the name of a fictional one, such as startup
channels:                       # defaults by channel id: format, panel, rounds, budget, company, decider
  # C012AB3CD: {format: case, budget: 0.25, decider: [U012AB3CD]}
shared_channels: false          # whether to run in channels shared with other organisations
documents: null                 # a folder of company documents that personas may search and read
documents_channels: null        # only in these channels. By default, wherever everyone is a full member
mcp:                            # MCP servers, each with the read-only tools that personas may call
  # ledger: {command: [ledger-mcp], env: [LEDGER_TOKEN], tools: [get_budget], personas: [finance]}
links: off                      # public, or a list of domains: which links in people's messages are opened
webhooks:                       # told of each decision; add private: true to send private channels' too
  # - {url: "https://example.com/hook", secret_env: HOOK_SECRET}
memory: channel                 # channel recalls that channel's earlier decisions; off recalls none
history_days: 90                # how far back a debate searches its own channel. Without this line it is 0: off
retention_days: 365             # older debates are erased; approved decisions are kept

workers:
  threads: 64                   # model calls at once, per worker process
  post_seconds: 1               # the least time between two posts in one channel
