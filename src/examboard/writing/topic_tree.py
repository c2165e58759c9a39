"""The broad tree of topics that `sources.taxonomy: general` names."""

_TREE = {
    "Mathematics": (
        "arithmetic and number theory; algebra; geometry; calculus; probability; statistics; logic and sets; "
        "discrete mathematics"
    ),
    "Physics": (
        "mechanics; heat and thermodynamics; electricity and magnetism; waves and optics; relativity; quantum"
        " physics; nuclear and particle physics; astronomy"
    ),
    "Chemistry": (
        "atoms and the periodic table; chemical bonds; reactions and stoichiometry; acids and bases; organic "
        "chemistry; electrochemistry; laboratory methods; materials"
    ),
    "Biology": "cells; genetics; evolution; ecology; plants; animals; microbes; biochemistry",
    "Earth and environment": (
        "rocks and plate tectonics; weather; climate; oceans; rivers and groundwater; soils; conservation; "
        "pollution and waste"
    ),
    "Health": (
        "anatomy; physiology; infectious disease; chronic disease; medicines; nutrition; mental health; public health"
    ),
    "Computing": (
        "algorithms; programming languages; databases; networks; operating systems; computer hardware; "
        "machine learning; software practice"
    ),
    "Engineering": (
        "structures; machines; electronics; energy supply; manufacturing; control systems; aircraft and "
        "spacecraft; water and sanitation"
    ),
    "History": (
        "prehistory and archaeology; ancient civilisations; the Middle Ages; Africa; Asia; the Americas; "
        "modern Europe; science and invention"
    ),
    "Geography": "maps; landforms; countries and regions; cities; population and migration; natural resources",
    "Economics": (
        "prices and markets; money and banking; growth and employment; trade; taxes and public spending; "
        "behavioural economics"
    ),
    "Business": (
        "accounting; corporate finance; marketing; management; supply chains; insurance; personal finance; "
        "small businesses"
    ),
    "Law and government": (
        "constitutions; contracts; property; criminal procedure; employment law; intellectual property; "
        "international law; electoral systems"
    ),
    "People and society": (
        "cognition and memory; child development; social psychology; sociology; anthropology; teaching and "
        "learning; research methods; news media"
    ),
    "Philosophy and religion": (
        "ethics; knowledge and doubt; mind and metaphysics; political philosophy; world religions; mythology"
    ),
    "Language and literature": (
        "grammar; sounds and scripts; language families; translation; poetry; novels; drama; rhetoric"
    ),
    "Arts": "painting; sculpture; architecture; music theory; music history; film; photography; dance",
    "Food and farming": (
        "cooking methods; baking; world cuisines; food safety; crops; livestock; fishing and forestry"
    ),
    "Home and travel": (
        "home repair; gardening; pets; clothing and textiles; cars and bicycles; railways and shipping; "
        "travel planning; first aid"
    ),
    "Sport and games": (
        "ball sports; athletics and swimming; winter sports; training; board and card games; video games; "
        "outdoor pursuits"
    ),
}

GENERAL_TOPICS = [f"{root} > {leaf}" for root, leaves in _TREE.items() for leaf in leaves.split("; ")]
