// The emoji that Roundtable and its personas use, and common ones. Any other name stays as text.

const TABLE = `
white_check_mark ✅ heavy_check_mark ✔️ +1 👍 thumbsup 👍 x ❌ -1 👎 thumbsdown 👎 one 1️⃣ two 2️⃣ three 3️⃣ four 4️⃣ five 5️⃣
six 6️⃣ eyes 👀 octagonal_sign 🛑 double_vertical_bar ⏸️ arrow_forward ▶️ checkered_flag 🏁 warning ⚠️ bell 🔔 memo 📝
hourglass ⌛ hourglass_flowing_sand ⏳ no_entry ⛔ no_entry_sign 🚫 raising_hand 🙋 speech_balloon 💬 question ❓
rocket 🚀 moneybag 💰 scales ⚖️ busts_in_silhouette 👥 bust_in_silhouette 👤 compass 🧭 face_with_monocle 🧐
thinking_face 🤔 smiling_imp 😈 robot_face 🤖 shield 🛡️ lock 🔒 key 🔑 gear ⚙️ wrench 🔧 hammer 🔨 hammer_and_wrench 🛠️
building_construction 🏗️ classical_building 🏛️ briefcase 💼 package 📦 bulb 💡 dart 🎯 mag 🔍 microscope 🔬 telescope 🔭
bar_chart 📊 chart_with_upwards_trend 📈 chart_with_downwards_trend 📉 mega 📣 loudspeaker 📢 handshake 🤝 art 🎨
computer 💻 technologist 🧑‍💻 test_tube 🧪 fire 🔥 rotating_light 🚨 fire_engine 🚒 pager 📟 zap ⚡ seedling 🌱 crown 👑
shopping_trolley 🛒 shopping_bags 🛍️ headphones 🎧 telephone_receiver 📞 books 📚 clipboard 📋 calendar 📆 date 📅
paperclip 📎 link 🔗 page_facing_up 📄 pushpin 📌 ballot_box_with_ballot 🗳️ crystal_ball 🔮 world_map 🗺️ brain 🧠
globe_with_meridians 🌐 dollar 💵 money_with_wings 💸 abacus 🧮 stopwatch ⏱️ repeat 🔁 wastebasket 🗑️ star ⭐ heart ❤️
face_with_raised_eyebrow 🤨 judge 🧑‍⚖️ scroll 📜 sunny ☀️
tada 🎉 pray 🙏 clap 👏 wave 👋 smile 😄 slightly_smiling_face 🙂 joy 😂 100 💯 information_source ℹ️ sparkles ✨
`;

const EMOJI = new Map([...TABLE.matchAll(/(\S+) (\S+)/g)].map(([, name, glyph]) => [name, glyph]));

export const emoji = (name) => EMOJI.get(name.replace(/^:|:$/g, "").split("::")[0]);

export const withEmoji = (text) => text.replace(/:[a-z0-9_+-]+:(?::skin-tone-\d:)?/g, (name) => emoji(name) ?? name);
