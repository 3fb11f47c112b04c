// Texts to try, written by a model.

export const EXAMPLES = {
  "A curt reply": {
    context: "Can you review the contract today?",
    source: "nah cant, swamped",
    style: "formal",
  },
  "A rude comment": {
    context: "I store the passwords in a text column for now.",
    source: "Are you an idiot? Plain text passwords got us breached in 2021, use bcrypt.",
    style: "non-toxic",
  },
  "A product’s name": {
    context: "Why can’t my team sign in with SSO?",
    source: "ur on Starter Plus so no SSO, gotta upgrade",
    style: "polite",
    keep: "Starter Plus, SSO",
  },
  "A harmless comment": {
    context: "Has anyone tried the new trail?",
    source: "Yeah, went Saturday and the last hill killed me lol",
    style: "non-toxic",
  },
  "A mail": {
    source: [
      "Subject: Re: Invoice 2041\n",
      "Hi,\n",
      "yeah we paid that one last week, check ur bank again\n",
      "Cheers,\nAccounts\n",
      "> We have not yet received payment for invoice 2041.",
    ].join("\n"),
    style: "formal",
  },
};
