"""Common English words for the emoji, emoticons and slang that a model may never have seen."""

# The words to try, best first, and what they stand in for.
_GROUPS = {
    "love|great|good": "😍 🥰 😘 😻 ❤ ♥ ❣ 💕 💖 💗 💓 💞 💘 💝 💙 💚 💛 💜 🧡 🤍 🫶 <3 luv",
    "excellent|great|good": "🤩 🥳 🎉 🎊 🏆 🥇 💯 🌟 🙌 👏",
    "great|good": "👍 👌 💪 😎 🔥 ✨ 😋 🤤 yay woohoo gr8 yum yummy",
    "happy|good": (
        "😀 😃 😄 😁 😊 ☺ 🙂 😇 🤗 😌 😉 😺 😸 :) :-) :] :-] =) =] :o) :^) :') ;) ;-) :d :-d =d ;d ^^ ^_^ :* :-*"
    ),
    "funny|good": "😂 🤣 😆 😹",
    "terrible|bad": "😡 😠 🤬 😤 👿 😾 💩 🖕 🤮 🤢 sux",
    "bad": "👎 😒 🙄 😖 😣 😫 😩 😬 🤦 😨 😰 😱 :/ :-/ :\\ =/ -_- >_< ugh yuck eww smh wtf fml",
    "disappointed|sad|bad": ("😞 😔 😟 😕 🙁 ☹ 😢 😭 😥 😓 😿 💔 :( :-( :[ :-[ =( =[ :'( ;( :o( </3 t_t ;_;"),
    "boring|bad": "🥱 😴 zzz",
    "mediocre|bad": "meh 😑",
}

STAND_INS = {word: plain for plain, words in _GROUPS.items() for word in words.split()}
