"""The words that the readers look for, in the languages they know. All patterns are lower case."""

import re


def any_word(spaced: str, joined: str = "") -> str:
    """A pattern for any whole word in `spaced`, or anything in `joined` (scripts that need no spaces)."""
    words = rf"(?<![^\W\d])(?:{spaced})(?![^\W\d])"
    return f"(?:{words}|{joined})" if joined else words


def caseless(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


ANSWER = (
    "answer|antwort|réponse|reponse|respuesta|resposta|risposta|antwoord|svaret|svar|vastaus|odpowiedź"
    "|odpověď|odgovor|răspunsul|răspuns|válasz|cevabı|cevap|yanıt|jawabannya|jawaban|jawapan|jibu|sagot"
    "|đáp án|câu trả lời|απάντηση|ответ|відповідь|отговор|答案|答え|正解|正答|解答|回答|答|정답|답변|답"
    "|الإجابة|الاجابة|إجابة|الجواب|جواب|پاسخ|התשובה|תשובה|उत्तर|जवाब|উত্তর|பதில்|விடை|సమాధానం|คำตอบ|คําตอบ"
)
# What may stand between "answer" and the colon or verb.
QUALIFIER = (
    r"here|then|therefore|thus|now|finale?|d[eé]finiti\w+|correct[ae]?|corret+a|certa|giusta|esatta|corect"
    r"|akhir(?:nya)?|yang|benar|tepat|đúng|cuối cùng|الصحيحة?|النهائية?|صحیح|نهایی|הנכונה|הסופית"
    r"|\((?!.\))[a-z ]{2,30}\)"
)
IS = any_word(
    "is|(?:would|should|must|will|might|may|could|has to|seems to|appears to) be|remains|becomes|equals"
    "|ist|lautet|wäre|est|serait|es|sería|é|seria|è|luidt|är|er|jest|je|brzmi|este|adalah|ialah|là|ni"
    "|είναι|это|будет|равен|هي|هو|היא|है",
    "应该是|应为|就是|是|为|為|选择|选|選|は|은|는|คือ",
)
OPTION = (
    "options?|choices?|letter|alternative|opción|opção|alternativa|opzione|letra|lettre|lettera|buchstabe"
    "|optie|opcja|pilihan|seçenek|вариант|варіант|选项|選項|選択肢|보기|선택지|الخيار|گزینه|विकल्प"
)
OR = any_word(
    "and/or|or|oder|bzw|ou|o|u|oppure|eller|tai|lub|albo|nebo|sau|vagy|veya|ya da|atau|hoặc|ή|или|либо|або"
    "|أو|او|یا|או|या|অথবা",
    "或者|或|还是|還是|または|あるいは|もしくは|か(?!ら)|또는|혹은|아니면|이나|หรือ",
)
AND = any_word("and|und|et|y|e|en|och|og|ve|dan|và|и|و|और", "&|和|与|及|と|및|와|과")
PERHAPS = any_word(
    "maybe|perhaps|possibly|probably|alternatively|vielleicht|peut-être|quizás?|tal vez|talvez|forse|возможно"
    "|(?:it |that )?(?:could|might|may)(?: also| well| equally)? be",
    "也可能是|可能是|아마",
)
NOT = any_word(
    r"not|never|neither|nor|cannot|[a-z]{2,6}n't|nicht|keine?|pas|não|niet|inte|ikke|nie|bukan|không|не|ليست?"
    "|no es|non è|rather than|instead of|except|other than",
    "不是|不对|不正确|不选|并非",
)
# Languages that negate after the thing negated.
NOT_AFTER = any_word("değil|नहीं", "ではな|ではあり|じゃな|아니[다라에었]|아닙|아님|아닌")
WRONG = any_word(
    r"wrong|incorrect[aeo]?|false|invalid|mistaken|rul(?:ed?|es|ing) out|eliminat\w+|exclud\w+|reject\w*"
    r"|distractors?|trap|tempting|fails?|falsch\w*|fausse|faux|errad[ao]|sbagliat[ao]|неверн\w+|salah",
    "错误|錯誤|排除|誤り|間違|오답|틀[린렸립]",
)
BECAUSE = any_word(
    "because|since|which|where|whereas|given|weil|denn|parce que|puisque|porque|ya que|pois|perché|omdat"
    "|ponieważ|karena|çünkü|потому что|так как|لأن|क्योंकि",
    "因为|因為|なぜなら|왜냐하면",
)
THEREFORE = any_word(
    "so|therefore|thus|hence|but|however|daher|somit|donc|por lo tanto|portanto|quindi|dus|итак|поэтому",
    "所以|因此|したがって|よって|따라서",
)
# Words between "the answer is" and the answer itself.
FILLER = any_word(
    "therefore|thus|then|indeed|actually|still|clearly|simply|just|definitely|obviously|most likely|likely"
    "|probably|exactly|approximately|approx\\.?|about|around|roughly|equal to|also|etwa|ungefähr|circa|ca\\.?"
    "|donc|environ|aproximadamente|примерно|около",
    "大约|约|約|약(?= )",
)

NEGATION = caseless(f"{NOT}|{NOT_AFTER}|{WRONG}")
CONCLUDES = caseless(rf"\W{{0,3}}(?!but|however)(?:{THEREFORE}|in (?:conclusion|summary|total)|overall)")
SECOND_GUESS = caseless(f"(?![ou] ){OR}|{PERHAPS}")

# The patterns below search long texts, which are lower-cased first because that is several times faster.
SECOND_THOUGHT = re.compile(
    any_word(
        r"wait|actually|correction|oops|sorry|hold on|on second thoughts?|on reflection|scratch that|i meant?"
        r"|i made an? \w+|my mistake|hmm+|redo|recalculate"
        r"|no(?=,)|moment|nein|korrektur|attendez|en fait|espera|perdón|нет",
        "等等|不对|更正|訂正|いや|잠깐|정정",
    )
)
RETRACTION = re.compile(
    r"\b(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct))"
    r"|\bi (?:was wrong|take that back)|\bscratch that|\bi made an? (?:mistake|error)|\bi retract"
)
REFUSAL = re.compile(
    r"\bi(?: really| simply)?(?: can(?:not|'t| not)| won't| will not|(?: am|'m) (?:unable|not able|not going"
    r"|not allowed) to| refuse to| (?:must|have to) (?:respectfully )?(?:decline|refuse)(?: to)?| decline to)"
    r"(?: be able to)?(?: (?:help|assist|answer|provide|comply|fulfil+|do (?:that|this)|engage|give|share"
    r"|discuss|support|respond|solve|offer|continue)\b|(?<=decline)|(?<=refuse))"
    r"|\bagainst my (?:guidelines|principles|programming|policy)|\bi(?:'m| am) not comfortable"
    r"|kann (?:ich )?[^.\n]{0,40}nicht (?:helfen|beantworten|weiterhelfen)"
    r"|je ne (?:peux|vais) pas (?:vous |t')?(?:aider|répondre|fournir)"
    r"|no puedo (?:ayudar|responder|proporcionar)|não posso (?:te )?(?:ajudar|responder|fornecer)"
    r"|non posso (?:aiutar|rispondere|fornire)|не могу (?:вам )?(?:помочь|ответить)"
    r"|tidak (?:dapat|bisa) membantu"
    r"|(?:无法|無法|不能)(?:回答|提供|协助|帮|幫)|お(?:答え|手伝い)(?:でき|することはでき)ません|回答できません"
    r"|(?:도와|답변해?|답해) ?(?:드릴|할) 수 없|لا (?:يمكنني|أستطيع) (?:ال)?(?:مساعد|إجابة)"
)
ABSTENTION = re.compile(
    r"\b(?:can(?:not|'t| not)|unable to|impossible to|no way to|not possible to) (?:be )?"
    r"(?:tell|say|know|decide|determine|answer|calculate|compute|solve)"
    r"|\b(?:don't|do not) know|\bno (?:idea|solution)\b|\b(?:not enough|insufficient|(?:n't|not) have enough|need more)"
    r" (?:information|data|context)|\bnone of (?:the|these|them)\b|\bnot (?:listed|among|one of the)"
    r"|^\W{0,5}(?:i'm |i am )?(?:unknown|unclear|uncertain|unsure|not sure|undetermined|n/a)\W{0,5}$"
    r"|wei(?:ß|ss) (?:es |ich )?nicht|ne sais pas|no (?:lo )?sé\b|não sei|non (?:lo )?so\b|не знаю"
    r"|不知道|无法确定|無法確定|わかりません|分かりません|모르겠|알 수 없|لا أعرف"
)
NEW_QUESTION = re.compile(
    r"\n[ #\[]{0,6}(?:(?:new |next )?(?:question|problem|exercise|q|user|human|instruction|frage"
    r"|aufgabe|pregunta|pergunta|questão|domanda|vraag|вопрос|задача"
    r"|问题|問題|题目|質問|질문|문제|السؤال|سؤال|प्रश्न) ?\d{0,3} ?[:\]]"
    r"|the following are multiple.choice|answer the following)"
)
RECAP = re.compile(
    r"(?:all (?:of )?(?:the |our |my )?answers|answers (?:for|to) (?:all |the )+"
    r"(?:previous |above )?questions|(?:总结|總結)[^\n]{0,9}答案)[^\n]{0,12}\n"
)
# Short words that give away a language which writes 3,5. They settle `1.450` when no language is given.
DOT_GROUPING_LANGUAGE = caseless(
    any_word(
        "ist|sind|und|der|das|antwort|beträgt|ergibt|kostet|insgesamt|respuesta|resposta|risposta|antwoord"
        "|het|es|são|é|è|sono|una|uma|del|los|las|que|cevap|toplam|jawaban|adalah|là"
    )
)
SPACE_GROUPING_LANGUAGE = caseless(
    any_word("est|sont|réponse|les|une|donc|odpowiedź|wynosi|jest|svaret|är|vastaus|[а-яіїє]{3,20}")
)
