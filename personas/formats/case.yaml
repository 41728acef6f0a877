description: Customer advocate, Policy expert and Risk analyst settle one case
participants: [customer, policy, risk]
early_exit: true
on_split: majority
round_prompts:
  - Say what should be done in this one case, and which fact in the record decides it.
  - Answer the strongest objection with something from the record. If the record has nothing, say so.
