//! Errors name the covariate, item or option at fault.

use serde_json::json;

use super::simulation::solve_text;

const GAMES: &str = "model_a,model_b,winner,x,twice_x,one,size_gap
a,b,model_a,1,2,1,2
b,c,model_b,3,6,1,5
c,a,model_a,-2,-4,1,-7
a,b,model_b,5,10,1,2
b,a,tie,0,0,1,-2
";

#[test]
fn invalid_terms_and_names_are_rejected() {
    let unknown_matchup = json!([{"first": "a", "second": "zebra", "has_sides": true, "covariates": []}]);
    let cases = [
        (json!({"covariates": "x,one"}), "\"one\" of --covariates is constant"),
        (json!({"covariates": "x,twice_x"}), "\"twice_x\" is collinear with \"x\""),
        (json!({"covariates": "size_gap"}), "\"size_gap\" is collinear with the ratings"),
        (json!({"anchor": "zebra=1000"}), "--anchor names the unknown item \"zebra\""),
        (json!({"matchups": unknown_matchup}), "unknown item \"zebra\""),
        (json!({"matchups": [], "order_only": true}), "omit --predict"),
        (json!({"anchor": "a=1000", "model": "mallows"}), "--model plackett-luce"),
        (json!({"covariates": "x", "model": "condorcet"}), "--model plackett-luce"),
        (json!({"method": "exact"}), "no finite sum"),
    ];
    for (options, expected) in cases {
        let message = solve_text(GAMES, options).err().expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_side_that_cannot_be_fitted_is_rejected_if_requested() {
    let cases = [
        ("winner,loser\na,b\nb,a\n", "no games with sides"),
        ("model_a,model_b,winner\na,b,model_a\nb,a,model_a\n", "never loses"),
        ("model_a,model_b,winner\na,z,model_a\nb,z,model_b\n", "collinear with the ratings"),
    ];
    for (text, expected) in cases {
        let message = solve_text(text, json!({"side_advantage": "on"})).err().expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_anchor_needs_an_item_and_a_finite_rating() {
    for text in ["a", "a=", "a=high", "a=inf"] {
        assert!(text.parse::<permutant::rank::Anchor>().unwrap_err().to_string().contains("ITEM=RATING"));
    }
    assert_eq!("t=0.7 = 900".parse::<permutant::rank::Anchor>().unwrap().item, "t=0.7");
}
