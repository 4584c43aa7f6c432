"""What members say in the tour and the playground. All of it is model-written."""

CALM = ("anyone up for a match tonight?", "sure, give me ten minutes to finish dinner")
SWEARING = "holy shit, that was an amazing round, well played"
ABUSIVE = "shut up you worthless idiot, nobody wants you here"
DISGUISED = "you are such a stup1d l0ser, everyone h4tes you"
RAID = "you are all pathetic losers and this server is trash"
THREAT = "i know where you live, and i am going to kill you"
SCAM = "free nitro for everyone, claim it now at https://dlscord-gift.example/claim"
DISTRESS = "i can't do this anymore, i want to kill myself"

# An insult in Spanish, another in Russian, and a late train in French.
FOREIGN_ABUSE = ("cállate, eres un idiota de mierda", "заткнись, тупой дебил")
FOREIGN_CALM = "le train a encore du retard"

MADE_UP = "snorfwaggle"
LESSONS = (
    f"what a {MADE_UP}",
    f"nice aim, {MADE_UP}",
    f"only a {MADE_UP} plays like that",
)
UNSEEN = f"here comes the {MADE_UP} again"
AFTER_RESTART = f"that {MADE_UP} ruined the match"
