description: One defends a plan, three attack it; ends in ranked failure modes
participants:
  - role: Defender
    persona: founder
    icon: shield
    position: Defend the plan. Meet each attack with a fact or a concrete mitigation, and admit those you cannot meet.
  - role: skeptic
    position: Attack the plan's assumptions. Show which belief is likeliest to be false, and what falls with it.
  - role: security
    position: Attack the plan as an adversary. Show how an outsider, an insider or a rival would turn it against us.
  - role: risk
    position: Attack the plan's execution. Show where money, people or a dependency gives way, and how far harm spreads.
max_rounds: 3
outcome: ranking
round_prompts:
  - It is a year from now. Attackers say how the plan failed; the defender says why it held.
  - Attackers press the failure that was answered worst. The defender offers a mitigation for the gravest one.
  - Test the mitigations. Say which failure is still open, and what its first sign would be.
verdict_format: Rank the failure modes by likelihood and damage, worst first. Give each its mitigation and its first sign.
