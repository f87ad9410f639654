#include "cli/streamgen/vocabulary.h"

#include <array>

namespace trough {
namespace {

constexpr std::array kVocabularies = {
    Vocabulary{
        "en", "US GB IN CA AU NG PH ZA IE NZ",
        "the I to a and you is in it of for my this that on so with just me be at have not we was are but all like "
        "what your today new out up can love now get one no day good time do about people when how more they if from "
        "know go see back going really think need want still got here night great right work best why make happy who "
        "first last never week always much thanks life home morning year watch well been would only after look some "
        "off feel tonight again than next game friends over live way too please world let's tomorrow come better "
        "every thing little big long old start finally team weekend free everyone music school news video show "
        "play wait hope city help read story coffee family dinner train late early rain sun cold warm book photo "
        "song movie win lost found made said told tried learned forgot bought built broke fixed walked running "
        "cooking reading writing working waiting looking thinking beautiful funny tired busy quiet loud strange easy "
        "hard ready sure honest proud lucky hungry perfect terrible favourite local open closed small huge street "
        "park river beach office kitchen garden station airport market library museum bridge window door phone "
        "laptop ticket meeting project deadline release update question answer idea plan problem reason chance "
        "minute hour month summer winter spring autumn Monday Friday Sunday birthday holiday breakfast lunch pizza "
        "tea bread soup cake apple dog cat bird kids neighbour teacher doctor driver crowd season episode album "
        "chapter score goal match league vote price rent traffic weather storm snow sunset moon mountain forest "
        "island bicycle bus ferry map letter camera guitar piano paint puzzle recipe blanket umbrella candle "
        "lighthouse 😀 🎉 ☕ 🔥"},
    Vocabulary{"es", "MX ES AR CO CL PE US",
               "de que la el y en no a es me los un por lo con mi se una para las te hoy más pero todo ya como muy día "
               "bien quiero vida ahora gracias siempre nada casa mañana noche gente tiempo nuevo mejor amigos trabajo "
               "semana año feliz ciudad música partido café lluvia playa libro familia cena viaje canción película "
               "calle verano corazón sueño escuela tren mercado jardín montaña"},
    Vocabulary{
        "ja", "JP",
        "の に は を が で と も 今日 です した ない これ 私 いい 明日 ありがとう おはよう 仕事 時間 好き 楽しい "
        "今 人 見る 行く 食べる 新しい 朝 夜 雨 電車 学校 友達 音楽 映画 写真 週末 東京 猫 犬 本 夏 冬 海 山 "
        "桜 お茶 ラーメン 散歩"},
    Vocabulary{"pt", "BR PT AO MZ",
               "de que e o a eu não é um com do da para em uma meu mais hoje muito você tudo dia bem agora vida gente "
               "quero casa sempre amanhã noite obrigado tempo novo amigos trabalho semana jogo música café chuva praia "
               "livro família cidade saudade viagem coração verão feira"},
    Vocabulary{
        "fr", "FR BE CA CH SN",
        "de je la le et pas un à les est que en une pour des ça dans sur avec mais tout bien plus trop jour merci "
        "demain soir vie temps monde amis travail semaine matin ville musique café pluie plage livre famille "
        "voyage chanson été marché fenêtre vélo fromage forêt"},
    Vocabulary{
        "de", "DE AT CH",
        "ich die und der das ist nicht in zu ein es mit auf für heute so auch aber noch schon mal gut Tag danke "
        "morgen immer Zeit Leben Abend Arbeit Woche Freunde Stadt Musik Kaffee Regen Zug Buch Familie Reise schön "
        "müde Straße Sommer Frühstück Fahrrad Wald Brücke Feierabend Gemüse"},
};

}  // namespace

std::span<const Vocabulary> Vocabularies() { return kVocabularies; }

std::string_view Topics() {
  return "eclipse election marathon festival heatwave playoffs premiere blackout aurora strike launch derby carnival "
         "blizzard comet budget chess olympics earthquake harvest hackathon jazz volcano regatta outage finale "
         "fireworks tennis rocket wildfire parade robots opera cricket flood exams anime cycling whales sourdough";
}

}  // namespace trough
